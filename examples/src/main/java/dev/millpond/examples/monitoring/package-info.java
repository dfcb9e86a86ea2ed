/** Watching pools. */
@NullMarked
package dev.millpond.examples.monitoring;

import org.jspecify.annotations.NullMarked;
