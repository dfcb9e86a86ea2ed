package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.PoolSettings;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Says why a pool cannot lend. Called under the engine's lock. */
final class Diagnosis {
    private static final int HOLDERS_NAMED = 5;

    private Diagnosis() {}

    private record Holder(String name, long heldNanos, boolean waiting) {}

    static String explain(Engine<?> engine, String what) {
        List<Holder> holders = holders(engine);
        int size = engine.table.size();
        StringBuilder text = new StringBuilder("Pool " + engine.name() + " " + what + ": ")
                .append(reason(engine, holders))
                .append(" (size " + size + " of " + engine.settings().get(PoolSettings.MAX_SIZE))
                .append(", " + holders.size() + " in use, " + (size - holders.size()) + " idle, ")
                .append(engine.queue.size() + " waiting).");
        int abandoned = engine.calls.abandoned();
        if (abandoned > 0) {
            text.append(" Overdue calls that have not returned: " + abandoned)
                    .append(engine.watchdog.excess() < 0 ? "." : ", which is the cap, so it probes slowly.");
        }
        if (!holders.isEmpty()) {
            text.append(holders.stream()
                    .limit(HOLDERS_NAMED)
                    .map(holder -> holder.name + " for " + PoolClock.describe(holder.heldNanos))
                    .collect(Collectors.joining(", ", " Longest holders: ", ".")));
        }
        return text.toString();
    }

    private static String reason(Engine<?> engine, List<Holder> holders) {
        if (engine.gateHas(Engine.SUSPENDED)) {
            return "it is suspended";
        }
        Failure failure = engine.outage.details();
        if (failure != null) {
            String meaning = switch (failure.refusal()) {
                case UNREACHABLE -> "the server is unreachable or creation fails";
                case BUSY -> "the server has too many clients";
                case CREDENTIALS -> "the server refuses the login";
            };
            return meaning + ": " + failure.text();
        }
        if (engine.outage.isActive()) {
            return "creation hangs, so the server may be unreachable";
        }
        if (engine.outage.isHungUpOn()) {
            return "new resources are unfit to lend, so the server may be accepting and then hanging up";
        }
        if (!engine.host.quota.hasRoom()
                && engine.stock.places() < engine.settings().get(PoolSettings.MAX_SIZE)
                && engine.calls.awaited() == 0) {
            return "it is exhausted at the total for all keys";
        }
        if (engine.supply.creating() > 0) {
            return "a resource is still being created, so the server may be slow or unreachable";
        }
        if (engine.calls.awaited() > 0 && holders.size() < engine.stock.places()) {
            return "its resources are still being checked or closed, so the server may be slow or unreachable";
        }
        if (!holders.isEmpty() && holders.stream().allMatch(Holder::waiting)) {
            return "it is exhausted by a deadlock: every holder is waiting for a second resource from it";
        }
        if (engine.sizer.limit() < engine.settings().get(PoolSettings.MAX_SIZE)) {
            return "it is exhausted at the limit of " + engine.sizer.limit() + " that its sizing policy set";
        }
        return "it is exhausted";
    }

    private static List<Holder> holders(Engine<?> engine) {
        long now = engine.now();
        return engine.table.all().stream()
                .filter(Slot::isOut)
                .map(slot -> {
                    Thread thread = slot.holder;
                    boolean waiting = thread != null && LockSupport.getBlocker(thread) == engine;
                    long held = slot.activity() == slot.seenActivity ? now - slot.seenAt : 0;
                    return new Holder(holderOf(slot), held, waiting);
                })
                .sorted(Comparator.comparingLong(Holder::heldNanos).reversed())
                .toList();
    }

    static String holderOf(Slot<?> slot) {
        Thread thread = slot.holder;
        if (thread == null) {
            return "an unknown thread";
        }
        String name = thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
        return "thread \"" + name + (thread.isAlive() ? "\"" : "\" (ended)");
    }
}
