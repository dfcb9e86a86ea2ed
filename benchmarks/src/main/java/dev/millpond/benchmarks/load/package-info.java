/** What the measurements share: pools, clients, links and interleaved rounds. */
@NullMarked
package dev.millpond.benchmarks.load;

import org.jspecify.annotations.NullMarked;
