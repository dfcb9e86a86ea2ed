/** Runs millions of tasks through a thread pool under crashes, cancellations and resizes, and accounts for each. */
@NullMarked
package dev.millpond.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
