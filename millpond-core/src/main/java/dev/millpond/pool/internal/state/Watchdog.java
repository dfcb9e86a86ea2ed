package dev.millpond.pool.internal.state;

import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.state.FactoryCall.Kind;

/** Holds a partition's calls to their {@link TimeLimits}, during one tick. */
final class Watchdog<T> {
    private final Inventory<T> inventory;
    private final FactoryCalls<T> calls;
    private final Supply<T> supply;
    private final TimeLimits timeLimits;
    private final Status<T> status;
    private final long now;

    /** Whether the first creation is overdue with no outage known. The factory may simply be slow. */
    private final boolean secondAttempt;

    /** Whether borrowers wait while slow calls hold every place. One check is then given up early; the rest may only be slow. */
    private boolean mustFreePlace;

    private boolean creationHangs;

    private Watchdog(Inventory<T> inventory, Supply<T> supply, Status<T> status, Census census, long now) {
        this.inventory = inventory;
        this.calls = inventory.calls;
        this.supply = supply;
        this.timeLimits = supply.timeLimits;
        this.status = status;
        this.now = now;
        this.secondAttempt = supply.backoff.isOverdue() && !supply.backoff.isOutage();
        this.mustFreePlace = status.isStuck(census);
    }

    /** Carries on without the calls that are overdue. Returns true if a creation hangs, and that counts as an outage. */
    static <T> boolean look(Inventory<T> inventory, Supply<T> supply, Status<T> status, Census census, long now) {
        Watchdog<T> watchdog = new Watchdog<>(inventory, supply, status, census, now);
        inventory.calls.all().forEach(watchdog::look);
        return watchdog.creationHangs && supply.backoff.isOutage();
    }

    private void look(FactoryCall<T> call) {
        long age = now - call.begunAt;
        if (call.abandoned && call.kind == Kind.CREATE && age >= TimeLimits.SLOW_START && secondAttempt) {
            noteHang(call); // The first creation has now taken too long to be merely slow.
        }
        if (!call.begun || call.abandoned || call.finished) {
            return;
        }
        Limits limits = status.limits;
        boolean hurry = mustFreePlace && age >= Limits.SECOND;
        if (age >= timeLimits.limit(call.kind, secondAttempt, limits)) {
            abandon(call);
        } else if (hurry && call.kind == Kind.CHECK && timeLimits.hurryCheck(status.waitedNanos(now), limits)) {
            abandon(call);
            mustFreePlace = false;
        } else if (!call.late && call.kind != Kind.CREATE && age >= limits.patience()) {
            calls.markLate(call);
            if (call.kind == Kind.CHECK) {
                inventory.checks.sweep(); // Its siblings may hang too, so their time limits should run side by side.
            }
        } else if (hurry && call.kind == Kind.DESTROY) {
            inventory.abortBeside(call);
        }
    }

    private void abandon(FactoryCall<T> call) {
        inventory.abandon(call, now);
        timeLimits.noteAbandoned(now);
        if (call.kind != Kind.CREATE || status.is(Gate.CLOSED)) {
            return;
        }
        noteHang(call);
        // A slow creation may yet succeed, so one is interrupted only when too many have piled up.
        if (calls.abandonedCreations() >= TimeLimits.ABANDONED_CAP) {
            calls.all().stream()
                    .filter(old -> old.kind == Kind.CREATE && old.abandoned && !old.aborted)
                    .findFirst()
                    .filter(oldest -> timeLimits.interruptCreation(now - oldest.begunAt))
                    .ifPresent(inventory::interruptCreation);
        }
    }

    private void noteHang(FactoryCall<T> creation) {
        supply.becameOverdue(creation, now);
        creationHangs = true;
    }
}
