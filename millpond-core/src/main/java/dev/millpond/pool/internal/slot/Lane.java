package dev.millpond.pool.internal.slot;

import dev.millpond.monitor.internal.Chain;
import org.jspecify.annotations.Nullable;

/** One workload in one partition: its queue, first come first served, and what it holds. Guarded by the engine's lock. */
final class Lane<T> {
    final String name;
    final Chain<Waiter<T>> queue = new Chain<>();
    final Overload overload = new Overload();
    final Tally tally = new Tally();
    Terms terms;

    /** The reserve in force, which is less than that of its terms while the pool cannot reach its maximum. */
    int reserve;

    /** How many slots have this as their {@link SlotNotes#lane}. */
    int held;

    /** When one of its waiters was last served, if {@link Tally#borrows} says that any has been. */
    long servedAt;

    Lane(String name, Terms terms) {
        this.name = name;
        this.terms = terms;
    }

    /** Counts the waiters that its own maximum does not hold back. */
    int demand() {
        return Math.min(queue.size(), Math.max(0, terms.max() - held));
    }

    /** Returns how long its first waiter has waited, or -1 if it has none. */
    long waitedNanos(long now) {
        Waiter<T> first = queue.first();
        return first == null ? -1 : Math.max(0, now - first.since);
    }

    /** Tells whether it has gone unserved for half of its first waiter's timeout. */
    boolean isStarving(Waiter<T> first, long now) {
        long unserved = Math.min(now - first.since, tally.borrows == 0 ? Long.MAX_VALUE : now - servedAt);
        return unserved >= first.timeoutNanos / 2;
    }

    /** Queues a waiter behind all that began to borrow earlier, looking from {@code from} on. */
    void insert(Waiter<T> waiter, @Nullable Waiter<T> from) {
        Waiter<T> later = from;
        while (later != null && later.since - waiter.since < 0) {
            later = later.link.next();
        }
        waiter.lane = this;
        if (later == null) {
            queue.add(waiter.link);
        } else {
            queue.addBefore(later.link, waiter.link);
        }
    }
}
