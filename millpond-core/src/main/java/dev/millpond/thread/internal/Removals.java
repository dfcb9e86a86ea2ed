package dev.millpond.thread.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the tasks out of the queue that no worker will run, and counts them. Guarded by the engine's lock. */
final class Removals {
    private final TaskQueue queue;
    private final TaskCounters counters;
    private final Deadlines deadlines;
    private long count;

    /** An item that has left the queue but is not counted yet. If an error strikes, the next call goes on with it. */
    private @Nullable Object inHand;

    Removals(TaskQueue queue, TaskCounters counters, Deadlines deadlines) {
        this.queue = queue;
        this.counters = counters;
        this.deadlines = deadlines;
    }

    long count() {
        return count;
    }

    /** Frees the places of the cancelled and expired tasks at the head of the queue. */
    void discardDead() {
        while (inHand != null || (inHand = queue.pollIf(Removals::isDead)) != null) {
            if (inHand != TaskQueue.CONTENDED) {
                if (!(Timing.unwrap(inHand) instanceof Job<?> job && job.isDone())) {
                    // A failed drainTo left it, and will be called again.
                    return;
                }
                deadlines.forget(job);
                counters.discarded(job);
                count++;
            }
            inHand = null;
        }
    }

    private static boolean isDead(Object item) {
        return Timing.unwrap(item) instanceof Job<?> job && job.isDone();
    }

    /** Moves every task to the list. */
    void drainTo(List<Object> tasks) {
        while (inHand != null || (inHand = queue.poll()) != null) {
            if (inHand != TaskQueue.CONTENDED) {
                tasks.add(Timing.unwrap(inHand));
                count++;
            }
            inHand = null;
        }
    }
}
