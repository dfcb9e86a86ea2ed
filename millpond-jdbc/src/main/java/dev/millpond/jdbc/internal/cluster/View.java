package dev.millpond.jdbc.internal.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Topology} makes of the cluster at one moment.
 *
 * @param servers in the order of the list
 * @param primary the server that gets the writes
 * @param whyNoPrimary empty if there is one
 * @param starting whether too few servers have answered for a decision, so that connections already lent may carry on
 * @param sample the last answer of a primary, by which replicas are measured
 * @param anyIsOut whether a server is out, for more than one late probe
 */
record View(
        List<Standing> servers,
        @Nullable Standing primary,
        String whyNoPrimary,
        boolean starting,
        @Nullable Answer sample,
        boolean anyIsOut) {}
