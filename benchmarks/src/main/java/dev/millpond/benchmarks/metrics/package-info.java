/** What meters and JMX beans cost a borrower. */
@NullMarked
package dev.millpond.benchmarks.metrics;

import org.jspecify.annotations.NullMarked;
