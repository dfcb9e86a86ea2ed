package dev.millpond.thread.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.thread.internal.TaskQueue.Offer;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts the places that tasks hold in a pool. Thread-safe.
 *
 * <p>A task takes a place by filling a cell of the queue, or by <em>joining</em> its key's line behind another task. The
 * <em>position</em> is the number of places ever taken in either way. A task holds its place until a worker has ended it,
 * or until the place is <em>freed</em> because the task will never start. When a line goes back to the tail, its new cell
 * is no new task, and so counts as freed at once. Every count only rises, and:
 *
 * <pre>tasks held = position - ended by workers - freed</pre>
 */
final class Places implements Job.Place {
    // Indexes into counts, 128 bytes apart: submitters write the first, and workers the second.
    private static final int JOINED = 16;
    private static final int LEFT_LINES = 32;

    private final AtomicLongArray counts = new AtomicLongArray(LEFT_LINES + 17);
    private final TaskQueue queue;
    private final WaitingSubmitters waiting;
    private final Deadlines deadlines;

    // Old readings of counts that workers write. Submitters use these while they show room, and so miss the cache less.
    private volatile long leftLinesSeen;
    private volatile long noLongerWaitingSeen;

    @GuardedBy("this")
    private long givenUp;

    @GuardedBy("this")
    private long cancelled;

    @GuardedBy("this")
    private long requeued;

    Places(TaskQueue queue, WaitingSubmitters waiting, Deadlines deadlines) {
        this.queue = queue;
        this.waiting = waiting;
        this.deadlines = deadlines;
    }

    long position() {
        return queue.tail() + counts.get(JOINED);
    }

    /** Returns the position, or a little less. */
    long roughPosition() {
        return queue.roughTail() + counts.getOpaque(JOINED);
    }

    /** Returns a position below which fewer than {@code capacity} tasks wait. {@link #lookAgain} may raise it. */
    long roomBelow(int capacity) {
        return noLongerWaitingSeen + capacity;
    }

    /** Counts again the tasks that have left the queue or their line. */
    void lookAgain() {
        noLongerWaitingSeen = queue.head() + counts.get(LEFT_LINES);
    }

    /** Takes a place in the queue, if its position would be below {@code bound}. */
    Offer offerBelow(Object item, long bound) {
        return queue.offerBelow(item, bound - counts.getOpaque(JOINED));
    }

    /** Takes a place in a line, if its position would be below {@code bound} and fewer than {@code most} are in lines. */
    Offer joinBelow(long bound, long most) {
        while (true) {
            long joined = counts.get(JOINED);
            if (joined - leftLinesSeen >= most) {
                long left = counts.get(LEFT_LINES);
                leftLinesSeen = left;
                if (joined - left >= most) {
                    return Offer.LINES_FULL;
                }
            }
            if (queue.roughTail() + joined >= bound) {
                return Offer.FULL;
            }
            if (counts.compareAndSet(JOINED, joined, joined + 1)) {
                return Offer.JOINED;
            }
        }
    }

    /** A task that joined a line has been taken from it. */
    void leftLine() {
        counts.incrementAndGet(LEFT_LINES);
    }

    /** Returns how many tasks wait behind another of their key. */
    int inLines() {
        long joined = counts.get(JOINED);
        return (int) Math.max(0, joined - counts.get(LEFT_LINES));
    }

    /** Puts a line back at the tail, in a cell that holds no place. Returns false if the queue is closed. */
    synchronized boolean requeue(Source line) {
        if (queue.offerBelow(line, Long.MAX_VALUE) != Offer.ACCEPTED) {
            return false;
        }
        requeued++;
        return true;
    }

    @Override
    public void giveUp(Job<?> job, boolean wasCancelled) {
        deadlines.forget(job);
        synchronized (this) {
            if (!job.placeFreed) {
                job.placeFreed = true;
                givenUp++;
                cancelled += wasCancelled ? 1 : 0;
            }
        }
        announceRoom();
    }

    /** Frees the place of a cancelled task that is no {@link Job}. */
    synchronized void freeCancelled() {
        givenUp++;
        cancelled++;
    }

    void announceRoom() {
        waiting.wakeFirst();
    }

    /** Returns how many positions hold no place, and never reach a worker as a task. */
    synchronized long freed() {
        return givenUp + requeued;
    }

    synchronized long requeued() {
        return requeued;
    }

    /** Returns how many tasks were cancelled before they started. */
    synchronized long cancelled() {
        return cancelled;
    }
}
