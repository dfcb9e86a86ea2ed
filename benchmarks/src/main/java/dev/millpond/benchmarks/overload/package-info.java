/** More arrivals than a pool can serve. */
@NullMarked
package dev.millpond.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
