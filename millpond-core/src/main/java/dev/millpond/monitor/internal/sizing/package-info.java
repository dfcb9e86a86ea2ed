/** The built-in sizing policies. */
@NullMarked
package dev.millpond.monitor.internal.sizing;

import org.jspecify.annotations.NullMarked;
