package dev.millpond.jdbc.internal.handle;

import dev.millpond.jdbc.internal.session.Marks;
import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.pool.internal.Slot;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One borrow, and the calls in flight through its handles. Any thread may close it, and its connection is cleaned and lent
 * again only when no call is left, so none can reach the next borrower.
 *
 * <p>A call counts itself in and then checks that the borrow is open; closing ends the borrow and then reads the counts.
 * For one to see the other, each needs a fence between its two steps. Other threads ("guests") count atomically, which is
 * one. The borrowing thread, which nearly always makes every call and closes too, pays for none: a guest that closes
 * supplies its fence by bringing it to a safepoint, as biased locking did. That is slow, so from then on all threads are
 * guests on that connection.
 */
public abstract class Loan extends Handle {
    private static final VarHandle OWNER_CALLS = field("ownerCalls");
    private static final VarHandle GUEST_CALLS = field("guestCalls");
    private static final VarHandle MARKS = field("marks");

    final Slot<Session> slot;
    final Session session;
    final long stamp;

    /** The borrowing thread, or null if all threads are guests. */
    final @Nullable Thread owner;

    @SuppressWarnings("unused") // Through its VarHandle. Written by the owner alone.
    private int ownerCalls;

    private volatile int guestCalls;

    /** The {@code Marks} of what this borrow has done. */
    volatile int marks;

    // Written inside calls, and read when none is in flight.
    boolean used;
    /** Whether work was done since the last commit or rollback. */
    boolean worked;

    Loan(Slot<Session> slot) {
        this.slot = slot;
        this.session = slot.resource();
        this.stamp = slot.stamp();
        this.owner = session.changesThreads ? null : Thread.currentThread();
    }

    private static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(Loan.class, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    final boolean isOpen() {
        return slot.isLent(stamp);
    }

    @Override
    final boolean tryEnter() {
        count(1);
        if (!isOpen()) {
            count(-1);
            return false;
        }
        used = true;
        return true;
    }

    @Override
    final void exit() {
        count(-1);
    }

    private void count(int change) {
        if (Thread.currentThread() == owner) {
            OWNER_CALLS.setOpaque(this, ownerCalls + change); // Opaque, so that the compiler keeps it in its place.
        } else {
            int unused = (int) GUEST_CALLS.getAndAdd(this, change);
        }
    }

    /** Makes the owner's count, and all that it wrote before, visible to this thread. Call it once the borrow has ended. */
    final void catchUpWithOwner() {
        if (owner != null && owner != Thread.currentThread()) {
            session.changesThreads = true;
            try {
                Safepoints.await(owner);
            } catch (SecurityException forbidden) {
                // What the owner did stays unknown, so assume the worst.
                used = true;
                mark(Marks.UNSAFE | Marks.TRANSACTION);
            }
        }
    }

    /** Call it once the borrow has ended. After a false, all that the calls wrote is visible. */
    final boolean hasCallsInFlight() {
        if (guestCalls != 0 || (int) OWNER_CALLS.getOpaque(this) != 0) {
            return true;
        }
        if (session.changesThreads) {
            catchUpWithOwner(); // Again: the count of a call that has just ended may have overtaken its other writes.
        }
        return false;
    }

    final void mark(int bits) {
        if ((marks & bits) != bits) {
            int unused = (int) MARKS.getAndBitwiseOr(this, bits);
        }
    }

    @Override
    final SQLException closed() {
        return new SQLException("Connection is closed", "08003");
    }
}
