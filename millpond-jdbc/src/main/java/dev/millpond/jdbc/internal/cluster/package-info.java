/** Routes one data source's connections over a primary and its replicas, each of which has an ordinary pool. */
@NullMarked
package dev.millpond.jdbc.internal.cluster;

import org.jspecify.annotations.NullMarked;
