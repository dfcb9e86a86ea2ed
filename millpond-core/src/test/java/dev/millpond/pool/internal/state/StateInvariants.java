package dev.millpond.pool.internal.state;

import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.SlotInternals;
import dev.millpond.pool.internal.slot.SlotTable;
import dev.millpond.pool.internal.slot.Waiter;
import dev.millpond.pool.internal.slot.Waiters;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What must hold of the engine's state whenever its lock is free, derived anew from the slots and the calls. */
public final class StateInvariants {
    private final List<String> broken = new ArrayList<>();

    private StateInvariants() {}

    public static List<String> broken(Partitions<?> state) {
        StateInvariants check = new StateInvariants();
        int places = 0;
        for (Partition<?> partition : state.all.toList()) {
            check.calls(partition.inventory);
            check.slots(partition.inventory);
            check.waiters(partition.waiters, partition.table);
            places += partition.inventory.places();
        }
        check.that(places == state.places(), "the total is the sum of the places");
        if (state instanceof KeyedPartitions<?> keyed) {
            Budget<?> budget = keyed.budget;
            Set<Object> keys = new HashSet<>(state.all.toList());
            check.that(
                    Stream.of(budget.owners, budget.first, budget.more, budget.untried, budget.failing, budget.spare)
                            .allMatch(chain -> keys.containsAll(chain.toList())),
                    "the budget keeps no forgotten key");
        }
        return check.broken;
    }

    public static boolean takesFastPath(Partitions<?> state) {
        SlotTable<?> table = state.all.first().table;
        return table.gate() == 0
                && table.all().stream()
                        .noneMatch(slot -> slot.has(Slot.SUSPECT) || slot.screens || slot.resets || slot.hasHandles);
    }

    public static int callsInFlight(Partitions<?> state) {
        return state.all.first().calls.all().size();
    }

    private void that(boolean holds, String invariant) {
        if (!holds) {
            broken.add(invariant);
        }
    }

    private <T> void calls(Inventory<T> inventory) {
        FactoryCalls<T> calls = inventory.calls;
        for (Kind kind : Kind.values()) {
            List<FactoryCall<T>> ofKind =
                    calls.all().stream().filter(call -> call.purpose() == kind).toList();
            that(
                    calls.onTime(kind)
                            == ofKind.stream().filter(call -> !call.late).count(),
                    "on time: " + kind);
            that(
                    calls.awaited(kind)
                            == ofKind.stream().filter(call -> !call.abandoned).count(),
                    "awaited: " + kind);
        }
        that(
                calls.abandoned()
                        == calls.all().stream().filter(call -> call.abandoned).count(),
                "abandoned calls");
        that(
                calls.all().stream().allMatch(call -> call.begun || call.lane.chain() != null),
                "each call is begun or queued");
    }

    private <T> void slots(Inventory<T> inventory) {
        List<Pooled<T>> inTable = inventory.table.all();
        Set<Pooled<T>> open = new HashSet<>(inventory.open.toList());
        Set<Pooled<T>> inCalls = new HashSet<>();
        inventory.calls.all().forEach(call -> inCalls.add(call.slot));
        that(inTable.size() == inventory.table.size(), "the table's size");
        that(open.containsAll(inTable), "each slot in the table is open");
        that(
                inventory.kept()
                        == inTable.stream()
                                .filter(slot -> !slot.has(Slot.RETIRING))
                                .count(),
                "the slots that stay");
        for (Pooled<T> slot : open) {
            boolean owned = slot.state() == Slot.POOL_OWNED;
            that(owned || inventory.table.contains(slot), "only a slot in the table is idle or out");
            that(!owned || inCalls.contains(slot), "each slot that the pool owns is in a call");
            that(!(slot.state() == Slot.IDLE && slot.has(Slot.RETIRING)), "no idle slot is retiring");
        }
    }

    private void waiters(Waiters<?> waiters, SlotTable<?> table) {
        List<? extends Waiter<?>> all = waiters.all();
        that(SlotInternals.head(table) == waiters.head(), "the head is the oldest waiter");
        that(SlotInternals.chargesAreCounted(waiters, table), "each workload holds the slots that are charged to it");
        that(
                SlotInternals.deadlines(waiters)
                        == all.stream().filter(waiter -> waiter.thread == null).count(),
                "only asynchronous waiters have their deadlines kept");
        that(
                all.stream().allMatch(waiter -> waiter.slot == null && waiter.verdict == null),
                "no waiter has its answer");
    }
}
