package dev.millpond.pool.internal.slot;

/** Shows tests what is private to this package. */
public final class SlotInternals {
    public static final int CROWD = Waiters.CROWD;

    private SlotInternals() {}

    /** Returns the first waiter, as returners see it. */
    public static Waiter<?> head(SlotTable<?> table) {
        return table.head;
    }

    public static boolean chargesAreCounted(Waiters<?> waiters, SlotTable<?> table) {
        var charged = table.all().stream().filter(slot -> slot.lane != null).toList();
        return charged.stream()
                        .allMatch(slot ->
                                slot.state() != Slot.IDLE && waiters.lanes.all().contains(slot.lane))
                && waiters.lanes.all().stream()
                        .allMatch(lane -> lane.held
                                == charged.stream()
                                        .filter(slot -> slot.lane == lane)
                                        .count());
    }

    public static int deadlines(Waiters<?> waiters) {
        return waiters.deadlines == null ? 0 : waiters.deadlines.size();
    }
}
