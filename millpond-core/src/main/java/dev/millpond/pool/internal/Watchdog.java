package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.Clocks;
import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;

/** Keeps the pool working when calls to the factory hang. Guarded by the engine's lock. */
final class Watchdog<T> {
    /** With this many calls abandoned, each further one slows creation down. */
    static final int ABANDONED_CAP = 16;

    private static final long SECOND = 1_000_000_000;
    private static final int SLOWEST_PROBE_SECONDS = 60;

    private final Engine<T> engine;
    private long usualCreation;
    private long lastAbandonedAt;

    Watchdog(Engine<T> engine) {
        this.engine = engine;
    }

    long usualCreation() {
        return usualCreation;
    }

    void noteCreation(long took) {
        // One hang must not teach the pool to wait for the next, and one quick creation undoes the lesson.
        long sample = Math.min(took, 2 * creationLimit());
        usualCreation = usualCreation == 0 ? sample : Math.min((3 * usualCreation + sample) / 4, 4 * sample);
    }

    /** How long a waiter counts on one call. */
    long patience() {
        return Math.min(SECOND, engine.settings().nanos(PoolSettings.ACQUIRE_TIMEOUT) / 2);
    }

    private long creationLimit() {
        return Math.max(patience(), 3 * usualCreation);
    }

    boolean mayCreate() {
        int excess = engine.calls.abandoned() - ABANDONED_CAP;
        return excess < 0 || engine.now() - lastAbandonedAt >= SECOND * Math.min(SLOWEST_PROBE_SECONDS, 1 + excess);
    }

    void tick(long now, long pausedNanos, int working) {
        List<Call<T>> calls = engine.calls.all();
        // With every place stuck, a waiter's only hope is that one is freed early. Only one, as the server may be slow.
        boolean stuck = working == 0
                && engine.queue.head != null
                && engine.supply.creating() + engine.calls.onTime(Call.Kind.DESTROY) == 0
                && engine.stock.places() >= engine.settings().get(PoolSettings.MAX_SIZE);
        for (Call<T> call : calls) {
            call.startedAt += Math.min(pausedNanos, now - call.startedAt);
            long age = now - call.startedAt;
            if (call.abandoned) {
                continue;
            }
            if (age >= limit(call.kind)) {
                giveUp(call);
            } else if (stuck && age >= SECOND && hurry(call)) {
                stuck = false;
            } else if (!call.late && call.kind != Call.Kind.CREATE && age >= patience()) {
                engine.calls.markLate(call);
                if (call.kind == Call.Kind.CHECK) {
                    engine.inspector.sweep();
                }
            }
        }
    }

    private long limit(Call.Kind kind) {
        return switch (kind) {
            case CREATE -> creationLimit();
            case RESET -> engine.settings().nanos(PoolSettings.RESET_TIMEOUT);
            default -> engine.settings().nanos(PoolSettings.VALIDATION_TIMEOUT);
        };
    }

    private boolean hurry(Call<T> call) {
        if (call.kind == Call.Kind.CHECK) {
            giveUp(call);
            return true;
        }
        return call.kind == Call.Kind.DESTROY && abort(call);
    }

    private boolean abort(Call<T> call) {
        if (call.aborted || engine.factory.remote == null) {
            return false;
        }
        call.aborted = true;
        Slot<T> slot = Objects.requireNonNull(call.slot);
        engine.calls.start(Call.Kind.ABORT, slot, () -> engine.factory.abort(slot.resource()), (ended, failure) -> {});
        return true;
    }

    /** Carries on without a call, unless it has ended. */
    void giveUp(Call<T> call) {
        if (!engine.calls.abandon(call)) {
            return;
        }
        lastAbandonedAt = engine.now();
        long age = lastAbandonedAt - call.startedAt;
        if (call.kind == Call.Kind.CREATE) {
            giveUpCreation(call, age);
            return;
        }
        engine.calls.interrupt(call);
        Slot<T> slot = Objects.requireNonNull(call.slot);
        switch (call.kind) {
            case DESTROY -> {
                warn("destroying", age, "its place is used again");
                abort(call);
                engine.stock.freePlace();
            }
            case RESET -> {
                warn("resetting", age, "it is replaced");
                if (slot.tryHold(SlotState.RETURNING)) {
                    engine.inspector.condemn(slot, "its reset hung", true);
                }
            }
            case CHECK, REPAIR -> engine.inspector.condemn(slot, "its check or repair hung", true);
            default -> {}
        }
    }

    /** A slow creation may yet succeed, so it is interrupted only when too many have piled up. */
    private void giveUpCreation(Call<T> call, long age) {
        if (!engine.gateHas(Engine.CLOSED)) {
            engine.outage.hung(call, age);
            if (engine.failsFast()) {
                engine.lender.turnAway(true);
            }
        }
        if (engine.calls.abandoned() >= ABANDONED_CAP) {
            engine.calls.all().stream()
                    .filter(old -> old.kind == Call.Kind.CREATE && old.abandoned && !old.aborted)
                    .findFirst()
                    .ifPresent(this::interruptCreation);
        }
        engine.stock.freePlace();
    }

    void interruptCreation(Call<T> call) {
        call.aborted = true;
        engine.calls.interrupt(call);
    }

    private void warn(String doing, long age, String outcome) {
        String message = doing + " a resource has hung for " + Clocks.describe(age) + ", so " + outcome;
        engine.host.events.log(Level.WARNING, message, null);
    }
}
