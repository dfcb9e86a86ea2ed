/** A crowd of borrowers that have no threads. */
@NullMarked
package dev.millpond.benchmarks.async;

import org.jspecify.annotations.NullMarked;
