/** The thread pool's workings. Not API; {@link dev.millpond.thread.internal.Parts} is the map. */
@NullMarked
package dev.millpond.thread.internal;

import org.jspecify.annotations.NullMarked;
