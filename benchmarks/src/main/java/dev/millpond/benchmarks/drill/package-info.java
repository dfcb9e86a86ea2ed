/** How long Millpond and HikariCP take to come through faults on real servers. */
@NullMarked
package dev.millpond.benchmarks.drill;

import org.jspecify.annotations.NullMarked;
