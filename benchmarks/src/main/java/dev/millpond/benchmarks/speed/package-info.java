/** Millpond's hot paths beside its peers', on default settings. */
@NullMarked
package dev.millpond.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
