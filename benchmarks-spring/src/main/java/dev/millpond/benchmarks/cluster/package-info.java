/** Drills on a primary and its replicas, and the cost of routing, beside HikariCP behind Spring's lazy proxy. */
@NullMarked
package dev.millpond.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
