/** Whether a pool lends dead connections after its process has stood still. */
@NullMarked
package dev.millpond.benchmarks.freeze;

import org.jspecify.annotations.NullMarked;
