package dev.millpond.pool.internal.slot;

import dev.millpond.monitor.internal.Chain;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A borrower in the queue. It leaves once, under the engine's lock, with a slot, with a verdict, or by giving up. */
public final class Waiter<T> {
    /** What a borrower is prepared to wait for. */
    public enum Patience {
        /** Anything, until its deadline. */
        FULL,
        /** As FULL, but a failed creation turns it away. */
        UNTIL_FAILURE,
        /** Only the check of an idle resource. */
        CHECK_ONLY
    }

    /** Why a waiter got nothing. */
    public enum Verdict {
        CLOSED,
        /** It would wait only for a check, and none would serve it. */
        MISSED,
        TOO_MANY,
        FAILING_FAST,
        SHED,
        /** The reserves of other workloads fill the pool. */
        NO_ROOM,
        TIMED_OUT
    }

    /**
     * A slot that was lent to the borrower, and that it hands back as it joins.
     *
     * @param unfit whether it failed the factory's last look; if not, it is only due for a check
     * @param cause what that look threw
     */
    public record Rejected<T>(
            Slot<T> slot,
            long stamp,
            boolean unfit,
            @Nullable Throwable cause) {}

    /** Stands in for the thread of an asynchronous borrower. */
    public interface Callback {
        /** Called under the engine's lock, so it only queues what is to follow. After an error it may be called twice. */
        void answered(boolean served);
    }

    /** The thread that waits, or null if the borrower is asynchronous. */
    public final @Nullable Thread thread;

    /**
     * An asynchronous borrower sets this once it has joined, and then looks for an answer. The engine reads it after writing
     * one, so one of them sees the other.
     */
    public volatile @Nullable Callback callback;

    public final Request request;

    /** When the borrow began. */
    public final long since;

    public final long timeoutNanos;
    public final Patience patience;

    /** Whether it has been served once already, and so goes ahead of those who came later. */
    public final boolean keepsPlace;

    /** Set when it is served. */
    public volatile @Nullable Slot<T> slot;

    /** Set when it is turned away, after {@link #shortage}. */
    public volatile @Nullable Verdict verdict;

    public @Nullable Shortage shortage;

    /** Set on the first in the queue when a slot is idle; the waiter clears it before it looks. */
    public volatile boolean signalled;

    /**
     * Set when the borrower has stopped waiting. If an error threw it out, it then reads {@link #slot}, and the engine reads this after
     * writing that, so one of them sees a slot that nobody will get.
     */
    public volatile boolean gone;

    /** Whether it joined without the lock, and the monitor keeps its deadline. Its own thread sets this first. */
    public boolean watched;

    // Guarded by the engine's lock.
    final Chain.Link<Waiter<T>> link = new Chain.Link<>(this);
    long joinedAt;

    /** The lane that it was last queued in. */
    @Nullable
    Lane<T> lane;

    /** Orders asynchronous waiters with one deadline. */
    long sequence;

    /** How many that came later have been served before it, for their labels. */
    int passedOver;

    /** In a rotating pool, the slot whose turn it was, and which is being checked for this waiter. */
    public @Nullable Slot<T> inTurn;

    public Waiter(
            @Nullable Thread thread,
            Request request,
            long since,
            long timeoutNanos,
            Patience patience,
            boolean keepsPlace) {
        this.thread = thread;
        this.request = request;
        this.since = since;
        this.timeoutNanos = timeoutNanos;
        this.patience = patience;
        this.keepsPlace = keepsPlace;
    }

    /** Returns the waiter with which a borrower joins again, when it has rejected its slot. */
    public Waiter<T> again() {
        return new Waiter<>(thread, request, since, timeoutNanos, patience, true);
    }

    /** Needs the engine's lock. */
    public boolean isQueued() {
        return link.chain() != null;
    }

    public boolean isAnswered() {
        return slot != null || verdict != null;
    }

    public boolean isRecalled() {
        Recall recall = request.recall();
        return recall != null && recall.isSet();
    }

    /** Wakes the waiter, once, to look for an idle slot itself. */
    public void signal() {
        if (!signalled) {
            signalled = true;
            LockSupport.unpark(thread);
        }
    }

    public long nanosLeft(long now) {
        return timeoutNanos - (now - since);
    }

    /** Tells whether newcomers may no longer overtake it: it has waited long enough, or has no thread to signal. */
    public boolean isDue(long now) {
        return thread == null || now - since >= Waiters.OVERTAKING_NANOS;
    }
}
