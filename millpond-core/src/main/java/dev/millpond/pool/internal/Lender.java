package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.PoolRefusedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.PoolTimeoutException;
import dev.millpond.pool.internal.Waiter.Patience;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Serves borrowers whose hint missed: it searches, queues them and wakes them.
 *
 * <p>While the first waiter is younger than {@link #OVERTAKING_NANOS}, an idle slot only signals it, and a running
 * thread may take the slot first, which saves a context switch. After that the engine's gate sends newcomers to the
 * queue, and slots are handed to waiters in order.
 */
final class Lender<T> {
    private static final long OVERTAKING_NANOS = 1_000_000;

    /** How long a rotating pool waits for a check before it skips that resource's turn. */
    private static final long TURN_NANOS = 50_000_000;

    /** While a signalled waiter is yet to run, a slot reads the clock on one return in this many. */
    private static final int CLOCK_SAMPLING = 32;

    private final Engine<T> engine;
    private final SlotTable<T> table;
    private final WaitQueue<T> queue;

    Lender(Engine<T> engine, SlotTable<T> table, WaitQueue<T> queue) {
        this.engine = engine;
        this.table = table;
        this.queue = queue;
    }

    /** Finds an idle slot without the lock, if the gate lets newcomers look. */
    @Nullable
    Slot<T> search() {
        if (engine.gateHas(Engine.CLOSED | Engine.SUSPENDED | Engine.IN_ORDER)) {
            return null;
        }
        Thread thread = Thread.currentThread();
        if (engine.gateHas(Engine.ROTATING)) {
            // Skipping a resource that only lacks a check would leave it cold for ever.
            return table.suspectInTurn() == null ? table.lendInTurn(thread) : null;
        }
        Slot<T> slot = table.lendHinted(thread);
        return slot != null ? slot : table.lendLowest(thread);
    }

    /** Queues the caller. Returns null only to a borrower of {@link Patience#CHECK_ONLY}. */
    @Nullable
    Slot<T> await(long since, long timeoutNanos, Patience patience) throws InterruptedException {
        Waiter<T> waiter = new Waiter<>(since, patience);
        synchronized (engine.lock) {
            if (!join(waiter)) {
                return null;
            }
        }
        LockSupport.setCurrentBlocker(engine); // Marks the thread as waiting here, for the deadlock report.
        try {
            return park(waiter, timeoutNanos);
        } finally {
            LockSupport.setCurrentBlocker(null);
        }
    }

    private boolean join(Waiter<T> waiter) {
        if (engine.gateHas(Engine.CLOSED)) {
            throw new PoolClosedException(engine.name());
        }
        engine.lastDemandAt = waiter.since;
        queue.add(waiter);
        waiter.inTurn = engine.gateHas(Engine.ROTATING) ? engine.inspector.checkInTurn() : null;
        if (queue.head == waiter && serve(waiter)) {
            return true;
        }
        if (waiter.patience == Patience.UNTIL_FAILURE) {
            engine.outage.retryNow();
        }
        // Behind an unserved waiter there is nothing new to start, and a stampede must join quickly.
        if (waiter.patience != Patience.FULL || engine.supply.unservedWaiters() <= 1) {
            engine.supply.plan();
        }
        boolean covered = engine.supply.unservedWaiters() == 0 && !engine.gateHas(Engine.SUSPENDED);
        if (!covered && waiter.patience == Patience.CHECK_ONLY) {
            queue.remove(waiter);
            engine.supply.noteMiss();
            return false;
        }
        if (engine.supply.unservedWaiters() > engine.settings().get(PoolSettings.MAX_WAITERS)) {
            queue.remove(waiter);
            throw refusal("maxWaiters are waiting already", null);
        }
        if (!covered && waiter.patience == Patience.FULL && engine.failsFast()) {
            queue.remove(waiter);
            throw refusal("failing fast", engine.outage.failure());
        }
        engine.sizer.noteWait(!covered);
        engine.needTicks(Watched.URGENT_TICK);
        return true;
    }

    private @Nullable Slot<T> park(Waiter<T> waiter, long timeoutNanos) throws InterruptedException {
        while (waiter.slot == null) {
            long left = timeoutNanos - (engine.now() - waiter.since);
            if (waiter.signalled) {
                waiter.signalled = false;
                takeSignalled(waiter);
            } else if (waiter.turnedAway || left <= 0 || waiter.thread.isInterrupted()) {
                return leave(waiter, timeoutNanos);
            } else {
                LockSupport.parkNanos(PoolClock.of(engine.host.clock).sleepFor(left));
            }
        }
        return waiter.slot;
    }

    private void takeSignalled(Waiter<T> waiter) {
        synchronized (engine.lock) {
            if (queue.head == waiter && serve(waiter)) {
                dispatch(false);
            } else {
                updateGate(engine.now());
            }
        }
    }

    private @Nullable Slot<T> leave(Waiter<T> waiter, long timeoutNanos) throws InterruptedException {
        synchronized (engine.lock) {
            if (waiter.slot != null) {
                return waiter.slot; // Served at the last moment; an interrupt stays set.
            }
            if (!waiter.turnedAway) {
                queue.remove(waiter);
                dispatch(false);
            }
            if (Thread.interrupted()) {
                throw new InterruptedException("Interrupted while waiting for pool " + engine.name());
            }
            if (engine.gateHas(Engine.CLOSED)) {
                throw new PoolClosedException(engine.name());
            }
            if (waiter.patience == Patience.CHECK_ONLY) {
                return null;
            }
            throw waiter.turnedAway ? refusal("failing fast", waiter.refusalCause) : timeout(timeoutNanos);
        }
    }

    PoolException timeout(long timeoutNanos) {
        engine.counts.timeouts++;
        String what = "had no resource to lend within " + PoolClock.describe(timeoutNanos);
        return new PoolTimeoutException(Diagnosis.explain(engine, what), engine.outage.failure());
    }

    private PoolException refusal(String why, @Nullable Throwable cause) {
        engine.counts.refused++;
        return new PoolRefusedException(Diagnosis.explain(engine, "refused a borrower (" + why + ")"), cause);
    }

    /** Tells the queue of a slot that a borrower has just made idle. Called without the lock. */
    void offer(Slot<T> slot, Waiter<T> head) {
        if (!head.signalled || engine.gateHas(Engine.IN_ORDER) || slot.lendings() % CLOCK_SAMPLING == 0) {
            wake(head);
        }
    }

    private void wake(Waiter<T> head) {
        if (isDue(head, engine.now())) {
            synchronized (engine.lock) {
                dispatch(false);
            }
        } else {
            // If it has left the queue meanwhile, its leaving signals the next.
            signal(head);
        }
    }

    private static void signal(Waiter<?> head) {
        if (!head.signalled) {
            head.signalled = true;
            LockSupport.unpark(head.thread);
        }
    }

    /** Hands idle slots to waiters that are due, or to all if {@code atOnce}, and signals the next. */
    void dispatch(boolean atOnce) {
        if (queue.head == null) {
            engine.setGate(Engine.IN_ORDER, false);
            return;
        }
        long now = engine.now();
        for (Waiter<T> head; (head = queue.head) != null; ) {
            if (!atOnce && !isDue(head, now)) {
                if (table.mayHaveLendable()) {
                    signal(head);
                }
                break;
            }
            if (!serve(head)) {
                break;
            }
        }
        updateGate(now);
    }

    private boolean awaitsItsTurn(Waiter<T> waiter) {
        Slot<T> slot = waiter.inTurn;
        return slot != null
                && slot.state() == SlotState.HELD
                && table.contains(slot)
                && engine.now() - waiter.since < TURN_NANOS;
    }

    private boolean serve(Waiter<T> waiter) {
        if (engine.gateHas(Engine.SUSPENDED) || awaitsItsTurn(waiter)) {
            return false;
        }
        Slot<T> slot =
                engine.gateHas(Engine.ROTATING) ? table.lendInTurn(waiter.thread) : table.lendLowest(waiter.thread);
        if (slot == null) {
            return false;
        }
        long now = engine.now();
        engine.counts.waitNanos += Math.max(0, now - waiter.since);
        slot.seenActivity = slot.activity();
        slot.seenAt = now;
        queue.remove(waiter);
        waiter.slot = slot;
        if (waiter.thread != Thread.currentThread()) {
            LockSupport.unpark(waiter.thread);
        }
        return true;
    }

    private void updateGate(long now) {
        Waiter<T> head = queue.head;
        engine.setGate(Engine.IN_ORDER, head != null && isDue(head, now));
    }

    private static boolean isDue(Waiter<?> waiter, long now) {
        return now - waiter.since >= OVERTAKING_NANOS;
    }

    /** Turns away everybody, or only those who asked to hear of a failed creation. */
    void turnAway(boolean everybody) {
        for (Waiter<T> waiter = queue.head, next; waiter != null; waiter = next) {
            next = waiter.next;
            if (everybody || waiter.patience == Patience.UNTIL_FAILURE) {
                queue.remove(waiter);
                waiter.refusalCause = engine.outage.failure();
                waiter.turnedAway = true;
                LockSupport.unpark(waiter.thread);
            }
        }
        dispatch(false);
    }
}
