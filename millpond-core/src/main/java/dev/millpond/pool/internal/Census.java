package dev.millpond.pool.internal;

/**
 * A count of an engine's slots.
 *
 * @param busy those that are out
 * @param ready those that could be lent now, or after a check
 * @param trusted those that are out, or idle and not known to be in doubt
 * @param borrows the leases given out since the pool started
 */
record Census(int busy, int ready, int trusted, long borrows) {
    /** Call it under the engine's lock. */
    static Census of(Engine<?> engine) {
        int busy = 0;
        int ready = 0;
        int trusted = 0;
        long borrows = engine.counts.borrowsOfRemoved;
        for (Slot<?> slot : engine.table.all()) {
            borrows += slot.lendings();
            if (slot.isOut()) {
                busy++;
                trusted++;
            } else if (slot.state() == SlotState.IDLE) {
                ready += slot.has(SlotState.BENCHED) ? 0 : 1;
                trusted += slot.checkDue ? 0 : 1;
            }
        }
        return new Census(busy, ready, trusted, borrows);
    }
}
