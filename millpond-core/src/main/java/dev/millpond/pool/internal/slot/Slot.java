package dev.millpond.pool.internal.slot;

import org.jspecify.annotations.Nullable;

/**
 * One resource, as its borrower sees it. A handle keeps the slot and its {@link #stamp()}, and ends the lease either by
 * {@link #release}, or by {@link #beginReturn} and then exactly one {@code finish} method. They throw only when the stack
 * or the heap is full; the handle then sets {@link #dropped}.
 *
 * @param <T> the resource
 */
public abstract class Slot<T> extends SlotState {
    /** Stands for the stamp in {@link #dropped} when a lease was lost before anyone had read its stamp. */
    public static final long ANY_LEASE = Long.MAX_VALUE;

    /** While a signalled waiter is yet to run, one return in this many looks at how long it has waited. */
    private static final int CLOCK_SAMPLING = 32;

    /** Work that makes a resource clean. */
    @FunctionalInterface
    public interface Reset<T> {
        /** Does it; throwing destroys the resource. */
        void reset(T resource) throws Exception;
    }

    /** How a lease ended; see the {@code finish} methods. */
    public enum Outcome {
        CLEAN,
        UNCLEAN,
        BROKEN,
        ABORTED
    }

    /** The ways out of the lock-free path. Each is called without the engine's lock. */
    public interface Owner<T> {
        /** Returns the name of the pool. */
        String name();

        /** Has every resource, lent ones too, checked before its next use. */
        void suspectAll();

        /** Tells the first waiter of a slot that has just become idle. */
        void offer(Waiter<?> head);

        /** Tells the timers that a lease is over. */
        void timeReturn(Slot<T> slot);

        void takeBack(Slot<T> slot, Outcome outcome, String reason, @Nullable Throwable cause);

        void finishAfter(Slot<T> slot, Reset<T> reset);

        void finishLater(Slot<T> slot, Reset<T> reset);

        void retire(Slot<T> slot, String reason);
    }

    // Every load that follows a compare-and-set waits for it, so what a borrow needs is copied here.
    private final T resource;
    private final SlotTable<?> table;
    private final Owner<T> owner;
    public final int index;
    public final boolean resets;
    public final boolean screens;
    public final boolean hasHandles;
    public final boolean validates;

    /** The factory that made the resource, and that looks after it to the end. */
    public final UserFactory<T> factory;

    /** Whether it has ever passed the factory's last look. */
    public volatile boolean passedScreening;

    /** Written by the holder, and null if that is asynchronous. Others read it racily, for reports alone. */
    public @Nullable Thread holder;

    /**
     * Whether the lease is {@link #timed} or has a {@link #borrowStack}. Written by the holder. A lease that has ended may read
     * a later one's value, but its stamp then stops it.
     */
    public boolean recorded;

    /** Whether the timers are to hear of the lease's end. Only the holder uses it. */
    public boolean timed;

    protected Slot(Owner<T> owner, SlotTable<?> table, UserFactory<T> factory, T resource, Capabilities can, long now) {
        this.resource = resource;
        this.table = table;
        this.owner = owner;
        this.index = table.freeIndex();
        this.resets = can.resets();
        this.screens = can.screens();
        this.validates = can.validates();
        this.hasHandles = can.hasHandles();
        this.factory = factory;
        this.freshAt = now;
        this.seenActivity = NO_ACTIVITY;
        this.seenAt = now;
    }

    /** Returns the resource. */
    public final T resource() {
        return resource;
    }

    /** Returns the pool that it belongs to. */
    public final Owner<T> owner() {
        return owner;
    }

    /** Ends a lease that left nothing to undo, unless it has ended already. */
    public final void release(long stamp) {
        if (!tryRelease(stamp) && beginReturn(stamp)) {
            finish();
        }
    }

    /** Does as {@link #release} in one step, or does nothing if the lease has ended, has a flag or is recorded. */
    public final boolean tryRelease(long stamp) {
        SlotTable<?> home = table; // Loaded before the compare-and-set, which a later load would wait for.
        home.hint(Thread.currentThread(), this);
        if (recorded || !tryIdleFromLent(stamp)) {
            return false;
        }
        becameIdle(home);
        return true;
    }

    /** Gives back a clean resource. */
    public final void finish() {
        stopTiming();
        table.hint(Thread.currentThread(), this);
        if (tryIdleFromReturning()) {
            becameIdle(table);
        } else {
            owner.takeBack(this, Outcome.CLEAN, "", null);
        }
    }

    /** Runs a reset that may block on a helper, and waits for it, uninterruptibly, up to {@code resetTimeout}. */
    public final void finishAfter(Reset<T> reset) {
        stopTiming();
        table.hint(Thread.currentThread(), this);
        owner.finishAfter(this, reset);
    }

    /** Does as {@link #finishAfter}, but does not wait. The resource is lent again only when the reset has ended. */
    public final void finishLater(Reset<T> reset) {
        stopTiming();
        owner.finishLater(this, reset);
    }

    /** Logs that the resource could not be reset, replaces it, and has its siblings checked. */
    public final void finishUnclean(Throwable failure) {
        stopTiming();
        owner.takeBack(this, Outcome.UNCLEAN, "its reset failed", failure);
    }

    /** Has the resource mended or replaced, and its siblings checked. */
    public final void finishBroken(@Nullable Throwable cause) {
        stopTiming();
        owner.takeBack(this, Outcome.BROKEN, "it was reported broken", cause);
    }

    /** Aborts, destroys and replaces the resource, with no doubt cast on its siblings. */
    public final void finishAborted(String reason) {
        stopTiming();
        owner.takeBack(this, Outcome.ABORTED, reason, null);
    }

    /** Has the resource replaced when it next comes back, or now if it is idle. May be called at any time. */
    public final void retire(String reason) {
        owner.retire(this, reason);
    }

    private void stopTiming() {
        if (recorded) {
            recorded = false;
            borrowStack = null;
            if (timed) {
                timed = false;
                owner.timeReturn(this);
            }
        }
    }

    private void becameIdle(SlotTable<?> table) {
        table.announce(this);
        Waiter<?> head = table.head;
        if (head != null && (!head.signalled || table.gateHas(Gate.IN_ORDER) || lendings() % CLOCK_SAMPLING == 0)) {
            owner.offer(head);
        }
    }

    /** Lends the slot to a thread if it is idle and unflagged. */
    final boolean tryLendTo(@Nullable Thread thread) {
        if (!tryLend()) {
            return false;
        }
        if (holder != thread) { // A store would cost the collector's barrier on every borrow.
            holder = thread;
        }
        return true;
    }

    /** Counts an open lease against a workload, and has it end through the lock, unless it is counted already. */
    final void charge(Lane<?> workload) {
        if (lane == null && flagLease(stamp(), REPORT_RETURN)) {
            lane = workload;
            workload.held++;
        }
    }

    /** Ends any {@link #charge}. */
    public final void discharge() {
        if (lane != null) {
            lane.held--;
            lane = null;
        }
    }

    /** Takes a lease that its borrower handed straight back off its workload's count of borrows. */
    public final void uncount() {
        if (lane != null) {
            lane.tally.borrows--;
        }
    }

    /** Tells whether it is charged to this workload. Without the lock, the answer is for reports alone. */
    public final boolean isChargedTo(String workload) {
        Lane<?> charged = lane;
        return charged != null && charged.name.equals(workload);
    }

    /** Tells whether it has been lent or returned since the last look, and if so dates that to now. */
    public final boolean noteActivity(long now) {
        long activity = activity();
        if (activity == seenActivity) {
            return false;
        }
        seenAt = now;
        seenActivity = activity;
        return true;
    }

    /** Returns for how long, at least, it has been with its present holder, or idle. */
    public final long unchangedFor(long now) {
        return activity() == seenActivity ? Math.max(0, now - seenAt) : 0;
    }

    /** Takes a pause of the process off the age of a lease. */
    public final void discount(long pausedNanos, long now) {
        seenAt = now - Math.max(0, now - seenAt - pausedNanos);
    }

    /** Names the holder for a message. */
    public final String describeHolder() {
        Thread thread = holder;
        if (thread == null) {
            return "an asynchronous borrower";
        }
        String name = thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
        return "thread \"" + name + (thread.isAlive() ? "\"" : "\" (ended)");
    }
}
