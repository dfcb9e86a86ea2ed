/** The monitor's thread, and the helpers that keep user code off it. Not API. */
@NullMarked
package dev.millpond.monitor.internal;

import org.jspecify.annotations.NullMarked;
