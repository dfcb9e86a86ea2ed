package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Chain;
import dev.millpond.pool.internal.slot.Capabilities;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.UserFactory;
import java.util.concurrent.ThreadLocalRandom;

/** A slot with the pool's own notes on it, which are guarded by the engine's lock. */
public final class Pooled<T> extends Slot<T> {
    final Chain.Link<Pooled<T>> link = new Chain.Link<>(this);
    final boolean repairs;
    final long bornAt;

    /** This resource's share of {@code maxLifetime} and {@code keepaliveTime}, so that those spread out. */
    private final double timeShare = 1 - ThreadLocalRandom.current().nextDouble(0.25);

    /** The sequence number of the call that is looking after it, or 0. */
    long inCall;

    long checkedAt;
    long leakReportedFor;

    // Its holder's wait for the server, as of the last tick.
    long waitNumber;
    long waitingSince;

    /** Whether to check it as soon as it is idle, even if nobody waits. */
    boolean checkDue;

    boolean stopgap;

    /** Once it is RETIRING: why, and whether another is wanted in its place. */
    String retireReason = "";

    boolean replace;

    Pooled(Owner<T> owner, SlotTable<?> table, UserFactory<T> factory, T resource, Capabilities can, long now) {
        super(owner, table, factory, resource, can, now);
        this.repairs = can.repairs();
        this.bornAt = now;
        this.checkedAt = now;
    }

    /** Tells whether this resource's share of a period has passed; a period of 0 never does. */
    boolean hasLasted(long elapsed, long period) {
        return period > 0 && elapsed >= (long) (period * timeShare);
    }
}
