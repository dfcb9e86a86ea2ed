package dev.millpond.thread.internal;

import dev.millpond.thread.internal.TaskQueue.Offer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one key, in order. Until it is over, a line is either in one cell of the queue or held by one worker, so
 * its tasks cannot overlap. It is over once its last task has returned; the key then starts a new line.
 *
 * <p>Tasks join the <em>pending</em> array under the stripe's monitor. The holder swaps that array for its spent
 * <em>batch</em>, and runs the new batch without the monitor. Whoever empties a cell of the batch has its task: the holder
 * from the front, or {@code shutdownNow} from the back.
 */
final class Line extends Source {
    // While other work waits, a line keeps its worker for this many tasks, or this long.
    private static final int TURN_TASKS = 64;
    private static final long TURN_NANOS = 100_000;

    /** Reading the clock costs as much as a tiny task, so it is read only after tasks 1, 9, 17 and so on of a turn. */
    private static final int TASKS_PER_READING = 8;

    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final @Nullable Object[] NONE = {};

    private final Lines lines;
    private final Lines.Stripe stripe;
    private final Object key;

    // Guarded by the stripe's monitor.
    /** Whether tasks may join. Set only once the line is in the queue, so that an error before that strands none. */
    boolean open;

    private @Nullable Object[] pending = NONE;
    private int pendingCount;
    private int vacatedSinceSweep;
    private boolean firstIsWithdrawn;

    /** The task that was added last, if it has a future. */
    private @Nullable Job<?> lastJob;

    // Written by the holder under that monitor.
    private @Nullable Object[] batch;
    private int batchCount = 1;

    /** Whether the batch is still the line's first task, which has the line's cell and is not in {@link Places#inLines}. */
    private boolean isFirstBatch = true;

    private volatile boolean over;

    // The holder's.
    private int next;
    private long takenInTurn;
    private long turnStart;
    private boolean turnIsUp;

    /** What the line holds in place of a task that has a future, and so can give up its place. */
    private final class Ticket implements Job.Place {
        final Object item;

        /** Whether it is counted in {@link Places#inLines}. Guarded by this ticket's monitor. */
        private boolean counted;

        /** Guarded by the stripe's monitor. */
        private boolean vacated;

        Ticket(Object item, boolean counted) {
            this.item = item;
            this.counted = counted;
        }

        synchronized void uncount() {
            if (counted) {
                lines.places.leftLine();
                counted = false;
            }
        }

        @Override
        public void giveUp(Job<?> job, boolean wasCancelled) {
            uncount();
            lines.places.giveUp(job, wasCancelled);
        }

        @Override
        public void vacate() {
            synchronized (stripe) {
                vacated = true;
                if (isFirstBatch && batch[0] == this) {
                    firstIsWithdrawn = claim(0) != null;
                } else if (2 * ++vacatedSinceSweep > pendingCount) {
                    sweep();
                }
                if (isFirstBatch && firstIsWithdrawn && pendingCount == 0) {
                    end();
                }
            }
        }
    }

    Line(Lines lines, Lines.Stripe stripe, Object key, Object item) {
        this.lines = lines;
        this.stripe = stripe;
        this.key = key;
        lastJob = jobOf(item);
        batch = new Object[] {entryFor(item, lastJob, false)};
    }

    private static @Nullable Job<?> jobOf(Object item) {
        return Timing.unwrap(item) instanceof Job<?> job ? job : null;
    }

    private Object entryFor(Object item, @Nullable Job<?> job, boolean counted) {
        if (job == null) {
            return item;
        }
        Ticket ticket = new Ticket(item, counted);
        job.place = ticket;
        return ticket;
    }

    /** Adds an item if there is a place for it. The caller holds the stripe's monitor. */
    Offer join(Object item, long bound, int capacity) {
        if (pendingCount == pending.length) {
            pending = Arrays.copyOf(pending, Math.max(16, 2 * pendingCount));
        }
        Job<?> job = jobOf(item);
        Object entry = entryFor(item, job, true);
        // Whoever has seen the last task's result must find the key free, though its worker has yet to say so.
        boolean nextInTurn = capacity == 0 && lastJob != null && lastJob.isDone();
        Offer offer = lines.places.joinBelow(bound, nextInTurn ? Long.MAX_VALUE : capacity);
        if (offer == Offer.JOINED) {
            pending[pendingCount++] = entry;
            if (lastJob != null || job != null) {
                lastJob = job;
            }
        }
        return offer;
    }

    /** Drops the pending tasks that have vacated their places. Makes no calls, so a full stack cannot cut it short. */
    private void sweep() {
        int kept = 0;
        for (int i = 0; i < pendingCount; i++) {
            Object entry = pending[i];
            pending[i] = null;
            if (!(entry instanceof Ticket ticket && ticket.vacated)) {
                pending[kept++] = entry;
            }
        }
        pendingCount = kept;
        vacatedSinceSweep = 0;
    }

    @Override
    boolean advance() {
        if (lines.signals.stopping || (next == batchCount && !swapBatch())) {
            return false;
        }
        if (takenInTurn > 0 && isTurnUp() && (lines.signals.crowded || !lines.queue.isEmpty())) {
            takenInTurn = 0;
            // A closed queue takes nothing back, so then this worker finishes the line.
            return !lines.places.requeue(this);
        }
        return true;
    }

    /** Returns false if nothing is pending, and so the line is over. */
    private boolean swapBatch() {
        synchronized (stripe) {
            if (pendingCount == 0) {
                end();
                return false;
            }
            @Nullable Object[] spent = batch;
            batch = pending;
            batchCount = pendingCount;
            isFirstBatch = false;
            next = 0;
            pending = spent;
            pendingCount = 0;
            vacatedSinceSweep = 0;
            return true;
        }
    }

    private boolean isTurnUp() {
        if (!turnIsUp) {
            turnIsUp = takenInTurn >= TURN_TASKS
                    || (takenInTurn % TASKS_PER_READING == 1 && System.nanoTime() - turnStart > TURN_NANOS);
        }
        return turnIsUp;
    }

    @Override
    @Nullable
    Object take() {
        Object entry = claim(next);
        next++;
        if (entry == null) {
            return null;
        }
        if (takenInTurn++ == 0) {
            // A turn that begins with a lone task ends with it, and so needs no clock. The count is read as a hint.
            turnIsUp = next == batchCount && pendingCount == 0;
            turnStart = turnIsUp ? 0 : System.nanoTime();
        }
        return leave(entry, !isFirstBatch);
    }

    private @Nullable Object claim(int index) {
        return CELL.getAndSet(batch, index, (Object) null);
    }

    /** See {@link Preload}. */
    static void preload() {
        Object unused = CELL.getAndSet(new Object[1], 0, (Object) null);
    }

    private Object leave(Object entry, boolean joined) {
        if (entry instanceof Ticket ticket) {
            ticket.uncount();
            return ticket.item;
        }
        if (joined) {
            lines.places.leftLine();
        }
        return entry;
    }

    private void end() {
        if (!over) {
            open = false;
            over = true;
            stripe.forget(key, this);
        }
    }

    @Override
    boolean isDead() {
        return over;
    }

    /**
     * Moves the tasks that have not started to the list. It takes them from the back, so that the holder cannot run a task
     * that comes after one which is handed back.
     */
    void drainTo(List<Object> tasks) {
        synchronized (stripe) {
            if (!open) {
                return;
            }
            int first = tasks.size();
            for (Object entry; pendingCount > 0 && (entry = pending[pendingCount - 1]) != null; ) {
                tasks.add(Timing.unwrap(leave(entry, true)));
                pending[--pendingCount] = null;
            }
            Object entry;
            for (int i = batchCount - 1; i >= 0 && (entry = claim(i)) != null; i--) {
                tasks.add(Timing.unwrap(leave(entry, !isFirstBatch)));
            }
            Collections.reverse(tasks.subList(first, tasks.size()));
            end();
        }
    }
}
