package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.PoolRefusedException;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.PoolTimeoutException;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.slot.Request;
import dev.millpond.pool.internal.slot.Shortage;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.pool.internal.slot.Waiter.Patience;
import dev.millpond.pool.internal.slot.Waiter.Verdict;
import dev.millpond.pool.internal.state.Pooled;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What runs on a borrower's thread, for a plain pool or one key: the search for an idle slot, the last look at it, and the
 * wait. A kind wraps each {@link Slot} that it gets in a handle. It is its own {@link SlotTable}, since among many pools
 * each further object on the way to a slot is a cache miss.
 *
 * @param <T> the resource
 */
public final class Lender<T> extends SlotTable<Pooled<T>> {
    /** How long {@link #tryAcquire} waits for a check. */
    static final long CHECK_WAIT_NANOS = 100_000_000;

    // In a keyed pool: its key, and the hash that the key had at the start.
    final @Nullable Object key;
    final int keyHash;

    private final Engine<T> engine;
    private final PartitionEntries<T> entries;
    private final PoolClock clock;

    /** Borrowers that time out together share a shortage, and so its text. */
    private volatile @Nullable Explained lastExplained;

    private record Explained(Shortage shortage, String text) {}

    Lender(Engine<T> engine, @Nullable Object key, Events events, ResourceFactory<T> factory, Runnable whenForgotten) {
        super(engine.limits().max());
        this.key = key;
        this.keyHash = Objects.hashCode(key);
        this.engine = engine;
        this.entries = new PartitionEntries<>(engine, this, events, factory, whenForgotten);
        this.clock = engine.runtime.clock();
    }

    /**
     * Starts a plain pool, which fills to its minimum in the background unless it is suspended.
     *
     * @throws IllegalArgumentException if the settings contradict each other
     */
    public static <T> Lender<T> start(ResourceFactory<T> factory, PoolSpec spec, boolean suspended) {
        PoolSettings.check(spec.settings());
        Engine<T> engine = new Engine<>(spec, false, suspended);
        Lender<T> lender = new Lender<>(engine, null, engine.runtime.events(), factory, () -> {});
        lender.entries.start();
        return lender;
    }

    /** Returns the whole pool. */
    public Engine<T> engine() {
        return engine;
    }

    /** Returns the owner of the slots that it lends. */
    public PartitionEntries<T> entries() {
        return entries;
    }

    /**
     * Borrows within {@code acquireTimeout}. A thread that is already interrupted is served, and stays interrupted, if it
     * needs to wait for nothing but a check.
     */
    public Slot<T> acquire() throws InterruptedException {
        Slot<T> slot = gate() == 0 ? lendHinted(Thread.currentThread(), false) : null;
        return slot != null ? slot : acquireAfterMiss();
    }

    private Slot<T> acquireAfterMiss() throws InterruptedException {
        Slot<T> slot = gate() == 0 ? lendLowest(Thread.currentThread(), false) : null;
        return slot != null
                ? slot
                : acquire(Request.PLAIN, engine.limits().plain().timeout());
    }

    /** Borrows as {@link #acquire()} does, within the timeout of the request's workload. */
    @SuppressWarnings("ReferenceEquality")
    public Slot<T> acquire(Request request) throws InterruptedException {
        return request == Request.PLAIN ? acquire() : acquire(request, timeoutOf(request));
    }

    /** Returns how long the request's workload waits, in nanoseconds. */
    public long timeoutOf(Request request) {
        return engine.limits().termsOf(request.workload()).timeout();
    }

    /** Returns the {@code validationTimeout} in force, in nanoseconds. */
    public long validationTimeout() {
        return engine.limits().validationTimeout();
    }

    /** Borrows with another time limit; 0 waits only as {@link #tryAcquire} does. */
    public Slot<T> acquire(Request request, long timeoutNanos) throws InterruptedException {
        Slot<T> slot = timeoutNanos > 0 ? borrow(request, timeoutNanos, Patience.FULL) : tryAcquire(request);
        if (slot == null) {
            throw timeOutAtOnce(request);
        }
        return slot;
    }

    /** Counts a timeout for a borrower that has not waited, and returns its error. */
    PoolException timeOutAtOnce(Request request) {
        Waiter<T> late = new Waiter<>(Thread.currentThread(), request, 0, 0, Patience.FULL, false);
        entries.leave(late, true);
        return failure(late);
    }

    /**
     * Borrows without waiting out an outage: it ends any back-off, and if a creation then fails with nothing else to lend, it
     * throws a {@link dev.millpond.pool.PoolRefusedException} with that cause. The back-off after a refused login stays, and
     * makes it throw at once.
     */
    public Slot<T> acquireOrFail(Request request, long timeoutNanos) throws InterruptedException {
        Slot<T> slot = borrow(request, timeoutNanos, Patience.UNTIL_FAILURE);
        return slot != null ? slot : acquire(request, 0);
    }

    /** Borrows as {@link dev.millpond.pool.Pool#tryAcquire()} does. */
    public @Nullable Slot<T> tryAcquire(Request request) {
        try {
            return borrow(request, CHECK_WAIT_NANOS, Patience.CHECK_ONLY);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        }
    }

    /** Returns null only to a borrower of {@link Patience#CHECK_ONLY}. */
    private @Nullable Slot<T> borrow(Request request, long timeoutNanos, Patience patience)
            throws InterruptedException {
        int gate = gate();
        boolean timed = (gate & Gate.TIMED) != 0;
        boolean knowsTime = timed || (gate & Gate.FREEZE_CHECK) != 0;
        long stamp = Slot.ANY_LEASE;
        Waiter<T> waiter = null;
        Slot<T> slot = search(request);
        try {
            long start = knowsTime ? clock.now() : 0; // After the search, so that a freeze during it is seen.
            while (slot != null || waiter == null) {
                Waiter.Rejected<T> rejected = null;
                if (slot != null) {
                    stamp = slot.stamp();
                    rejected = knowsTime ? examine(slot, stamp, start) : screen(slot, stamp);
                    if (rejected == null) {
                        return timed ? startTiming(slot, start, waiter == null, stackIfKept()) : slot;
                    }
                }
                start = knowsTime ? start : clock.now();
                knowsTime = true;
                waiter = await(request, start, timeoutNanos, patience, waiter != null, rejected);
                slot = waiter.slot; // If it was served at the last moment, an interrupt stays set.
                stamp = Slot.ANY_LEASE;
            }
        } catch (Error | RuntimeException failure) {
            if (slot != null && slot.dropped < stamp) {
                slot.dropped = stamp; // Harmless if it has been handed back, since the stamp then matches no lease.
            }
            throw failure;
        }
        // Thrown out here, since each handler that an exception passes costs microseconds, and timeouts come in crowds.
        if (waiter.verdict != null && waiter.verdict != Verdict.MISSED) {
            throw failure(waiter);
        }
        if (Thread.interrupted()) {
            throw new InterruptedException("Interrupted while waiting for pool " + entries.name());
        }
        if (waiter.isRecalled()) {
            throw new PoolRefusedException("A borrower was called away from pool " + entries.name(), null);
        }
        return null;
    }

    /** Finds an idle slot without the lock, if the gate lets newcomers look. */
    @Nullable
    Slot<T> search(Request request) {
        if (request.label() != null && !gateHas(Gate.LABELLED)) {
            entries.useLabels();
        }
        int gate = gate();
        if ((gate & (Gate.CLOSED | Gate.SUSPENDED | Gate.IN_ORDER)) != 0) {
            return null;
        }
        Thread thread = Thread.currentThread();
        if ((gate & Gate.ROTATING) != 0) {
            return suspectInTurn() == null ? lendInTurn(thread) : null;
        }
        if ((gate & Gate.LABELLED) != 0) {
            return lendLabelled(thread, request.label());
        }
        Slot<T> slot = lendHinted(thread, true);
        return slot != null ? slot : lendLowest(thread, true);
    }

    /** Takes the last look at a slot for a borrow that began at {@code start}. Returns null if it may be lent. */
    Waiter.@Nullable Rejected<T> examine(Slot<T> slot, long stamp, long start) {
        return isStale(slot, stamp, start) ? new Waiter.Rejected<>(slot, stamp, false, null) : screen(slot, stamp);
    }

    /** Tells whether the slot may have been idle for {@code validateAfter}; if not, notes that it is in use. */
    private boolean isStale(Slot<T> slot, long stamp, long start) {
        if (!slot.validates) {
            return false;
        }
        long idle = start - slot.freshAt;
        long validateAfter = engine.limits().validateAfter();
        if (idle > 0 && idle >= validateAfter) {
            return true;
        }
        if (validateAfter == 0) {
            slot.flagLease(stamp, Slot.SUSPECT);
        } else if (idle > 0) {
            slot.noteFresh(start);
        }
        return false;
    }

    /** Gives the factory its last look at a slot. Returns null if that may be lent. */
    private Waiter.@Nullable Rejected<T> screen(Slot<T> slot, long stamp) {
        if (!slot.screens) {
            return null;
        }
        try {
            if (slot.factory.remote != null && !slot.factory.remote.isLendable(slot.resource())) {
                return new Waiter.Rejected<>(slot, stamp, true, null);
            }
            slot.factory.user.onLend(slot.resource());
        } catch (VirtualMachineError notTheResourcesFault) {
            throw notTheResourcesFault;
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            return new Waiter.Rejected<>(slot, stamp, true, failure);
        }
        if (!slot.passedScreening) {
            slot.passedScreening = true;
            entries.provedFit();
        }
        return null;
    }

    long now() {
        return clock.now();
    }

    @Nullable
    Throwable stackIfKept() {
        return engine.limits().keepsStacks() ? new Throwable("The resource was borrowed here") : null;
    }

    /** Records a lease for the timers and the leak report. */
    Slot<T> startTiming(Slot<T> slot, long start, boolean foundIdle, @Nullable Throwable stack) {
        slot.recorded = true;
        slot.borrowStack = stack;
        if (!engine.timers.isEmpty()) {
            long now = foundIdle && !slot.screens && stack == null ? start : clock.now();
            slot.timed = true;
            slot.timedFrom = now;
            engine.timers.acquired(now - start);
        }
        return slot;
    }

    /** Queues the borrower, and returns its waiter once that has left the queue. */
    private Waiter<T> await(
            Request request,
            long since,
            long timeoutNanos,
            Patience patience,
            boolean keepsPlace,
            Waiter.@Nullable Rejected<T> rejected) {
        // Whether an idle resource happens to be due for a check must not decide whether an interrupted thread is
        // served.
        boolean interrupted = Thread.interrupted();
        long limit = interrupted ? Math.min(timeoutNanos, engine.limits().validationTimeout()) : timeoutNanos;
        Waiter<T> waiter = new Waiter<>(
                Thread.currentThread(),
                request,
                since,
                limit,
                interrupted ? Patience.CHECK_ONLY : patience,
                keepsPlace);
        try {
            LockSupport.setCurrentBlocker(this); // Marks the thread as waiting here, for the deadlock report.
            entries.join(waiter, rejected);
            while (!waiter.isAnswered() && !waiter.gone) {
                if (waiter.watched && !waiter.signalled && !givesUp(waiter)) {
                    LockSupport.park();
                } else {
                    LockSupport.parkNanos(lookAround(waiter));
                }
            }
            LockSupport.setCurrentBlocker(null);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            return waiter;
        } catch (Error | RuntimeException failure) {
            waiter.gone = true;
            Slot<T> unclaimed = waiter.slot;
            if (unclaimed != null) {
                unclaimed.dropped = Slot.ANY_LEASE;
            }
            throw failure;
        }
    }

    private static boolean givesUp(Waiter<?> waiter) {
        return Thread.currentThread().isInterrupted() || waiter.isRecalled();
    }

    /** Acts on a signal, a deadline, an interrupt or a recall, or else returns how long to park. */
    private long lookAround(Waiter<T> waiter) {
        long left = waiter.nanosLeft(clock.now());
        if (waiter.signalled) {
            waiter.signalled = false;
            entries.serve();
        } else if (left <= 0 || givesUp(waiter)) {
            entries.leave(waiter, waiter.patience != Patience.CHECK_ONLY && !givesUp(waiter));
            waiter.gone = true;
        } else {
            return clock.sleepFor(left);
        }
        return 0;
    }

    @SuppressWarnings("ReferenceEquality")
    PoolException failure(Waiter<T> waiter) {
        Shortage shortage = waiter.shortage;
        if (shortage == null) {
            return new PoolClosedException(entries.name());
        }
        Explained last = lastExplained;
        if (last == null || last.shortage != shortage) {
            last = new Explained(shortage, Diagnosis.explain(shortage, this, this, clock.now()));
            lastExplained = last;
        }
        String pool = "Pool " + entries.name();
        String ofWorkload =
                shortage.share() == null ? "" : " workload " + shortage.share().workload();
        if (waiter.verdict == Verdict.TIMED_OUT) {
            String to = ofWorkload.isEmpty() ? "" : " to" + ofWorkload;
            String what = " had no resource to lend" + to + " within " + PoolClock.describe(waiter.timeoutNanos);
            return new PoolTimeoutException(pool + what + ": " + last.text, shortage.cause());
        }
        String whom = " refused a borrower" + (ofWorkload.isEmpty() ? "" : " of" + ofWorkload);
        Throwable cause = waiter.verdict == Verdict.FAILING_FAST ? shortage.cause() : null;
        return new PoolRefusedException(pool + whom + " (" + refusal(waiter) + "): " + last.text, cause);
    }

    private String refusal(Waiter<T> waiter) {
        if (waiter.verdict == Verdict.SHED) {
            long target = engine.limits().termsOf(waiter.request.workload()).targetWait();
            return "shed in an overload, after the targetWait of " + PoolClock.describe(target);
        }
        if (waiter.verdict == Verdict.NO_ROOM) {
            return "the reserves of other workloads leave it no room";
        }
        return waiter.verdict == Verdict.TOO_MANY ? "maxWaiters are waiting already" : "failing fast";
    }
}
