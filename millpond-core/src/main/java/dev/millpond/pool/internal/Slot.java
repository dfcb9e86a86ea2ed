package dev.millpond.pool.internal;

import org.jspecify.annotations.Nullable;

/**
 * One resource in an {@link Engine}. A handle keeps the slot and its {@link #stamp()}, and ends the lease either by
 * {@link #release}, or by {@link #beginReturn} and then exactly one {@code finish} method. None of them throws.
 *
 * @param <T> the resource
 */
public final class Slot<T> extends SlotState {
    /** Work that makes a resource clean. */
    @FunctionalInterface
    public interface Reset<T> {
        /** Does it; throwing destroys the resource. */
        void reset(T resource) throws Exception;
    }

    private final Engine<T> engine;
    private final T resource;
    final int index;

    // Copies of the engine's fields: every load that follows a compare-and-set waits for it, so the chain is kept
    // short.
    private final SlotTable<T> table;
    private final WaitQueue<T> queue;
    final boolean resets;
    final boolean hasHandles;

    // Written by the holder, and read racily for reports alone.
    @Nullable
    Thread holder;

    @Nullable
    Throwable borrowStack;

    boolean timed;
    long timedFrom;

    // Guarded by the engine's lock.
    final long bornAt;
    /** This resource's share of {@code maxLifetime} and {@code keepaliveTime}, so that those spread out. */
    final double timeShare;

    long seenActivity;
    /** When the monitor first saw {@link #seenActivity}: the age of the lease, or of the idleness. */
    long seenAt;

    long checkedAt;
    long leakReportedFor;
    boolean checkDue;
    boolean stopgap;
    boolean replace;
    String retireReason = "";

    Slot(Engine<T> engine, T resource, int index, long now, double timeShare) {
        this.engine = engine;
        this.resource = resource;
        this.index = index;
        this.table = engine.table;
        this.queue = engine.queue;
        this.resets = engine.factory.resets;
        this.hasHandles = engine.factory.remote != null;
        this.bornAt = now;
        this.timeShare = timeShare;
        this.seenActivity = activity();
        this.seenAt = now;
        this.checkedAt = now;
    }

    /** Returns the resource. */
    public T resource() {
        return resource;
    }

    /** Returns the engine that it belongs to. */
    public Engine<T> engine() {
        return engine;
    }

    /** Ends a lease that left nothing to undo, unless it has ended already. */
    public void release(long stamp) {
        table.hint(Thread.currentThread(), this);
        if (tryIdleFromLent(stamp)) {
            becameIdle();
        } else if (beginReturn(stamp)) {
            finish();
        }
    }

    /** Gives back a clean resource. */
    public void finish() {
        table.hint(Thread.currentThread(), this);
        if (tryIdleFromReturning()) {
            becameIdle();
        } else {
            engine.returns.clean(this);
        }
    }

    /** Runs a reset that may block on a pool thread, and waits for it, uninterruptibly, up to {@code resetTimeout}. */
    public void finishAfter(Reset<T> reset) {
        engine.returns.afterReset(this, reset);
    }

    /** Logs that the resource could not be reset, replaces it, and has its siblings checked. */
    public void finishUnclean(Throwable failure) {
        engine.returns.unclean(this, failure);
    }

    /** Has the resource mended or replaced, and its siblings checked. */
    public void finishBroken(@Nullable Throwable cause) {
        engine.returns.broken(this, cause);
    }

    /** Aborts, destroys and replaces the resource, with no doubt cast on its siblings. */
    public void finishAborted(String reason) {
        engine.returns.aborted(this, reason);
    }

    /** Has the resource replaced when it next comes back, or now if it is idle. May be called at any time. */
    public void retire(String reason) {
        synchronized (engine.lock) {
            engine.stock.retire(this, reason, true);
            engine.supply.plan();
        }
    }

    private void becameIdle() {
        table.announce(this);
        Waiter<T> head = queue.head;
        if (head != null) {
            engine.lender.offer(this, head);
        }
    }

    /** Lends the slot to a thread if it is idle and unflagged. */
    boolean tryLendTo(Thread thread) {
        if (!tryLend()) {
            return false;
        }
        if (holder != thread) { // A store would cost the collector's barrier on every borrow.
            holder = thread;
        }
        return true;
    }
}
