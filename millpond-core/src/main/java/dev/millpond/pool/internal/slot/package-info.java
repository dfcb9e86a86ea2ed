/** What borrowers touch without the engine's lock: slots, their table and gate, and the head of the queue. Not API. */
@NullMarked
package dev.millpond.pool.internal.slot;

import org.jspecify.annotations.NullMarked;
