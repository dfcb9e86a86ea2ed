package dev.millpond.thread.internal;

import org.jspecify.annotations.Nullable;

/**
 * An item of the queue that yields tasks, in place of being one: a key's line, or a timer that is due. The worker that
 * takes it from the queue <em>holds</em> it, and calls {@link #advance} and {@link #take} by turns until the first says no.
 * If a full heap cuts either short, the worker begins again with {@code advance}.
 */
abstract class Source {
    /** Moves on from the last task, if any. Returns false if the worker no longer holds this source. */
    abstract boolean advance();

    /** Returns the next item to run, or null if that has just been cancelled. */
    abstract @Nullable Object take();

    /** Tells whether it will never yield a task, so that its cell can be dropped. */
    abstract boolean isDead();
}
