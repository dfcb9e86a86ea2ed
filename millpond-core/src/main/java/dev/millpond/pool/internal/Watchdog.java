package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;

/** Keeps the pool working when calls to the factory hang. Guarded by the engine's lock. */
final class Watchdog<T> {
    /** With this many calls abandoned, each further one slows creation down. */
    private static final int ABANDONED_CAP = 16;

    private static final long SECOND = 1_000_000_000;
    private static final int SLOWEST_PROBE_SECONDS = 60;
    private static final long LONGEST_SPARED = 600 * SECOND;

    private final Engine<T> engine;
    private long usualCreation;
    private long lastAbandonedAt;

    /** The age before which no creation is interrupted. It doubles, so that one that is merely slow gets to finish. */
    private long sparedAge;

    /** Cleared by hurrying a check and set by a quick one, so that checks that are merely slow get to finish. */
    private boolean checksAreQuick = true;

    Watchdog(Engine<T> engine) {
        this.engine = engine;
    }

    long usualCreation() {
        return usualCreation;
    }

    void noteCheck(long took) {
        checksAreQuick = took < SECOND;
    }

    void noteCreation(long took) {
        sparedAge = 0;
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

    /** Returns how far the abandoned calls are past their cap. A whole pool's checks may hang without reaching it. */
    long excess() {
        int creations = engine.calls.abandonedCreations();
        long others =
                engine.calls.abandoned() - creations - 2L * engine.settings().get(PoolSettings.MAX_SIZE);
        return Math.max(creations, others) - ABANDONED_CAP;
    }

    boolean mayCreate() {
        long excess = excess();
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
            } else if (stuck && age >= SECOND && hurry(call, now)) {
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

    private boolean hurry(Call<T> call, long now) {
        Waiter<T> first = engine.queue.head;
        boolean urgent =
                first != null && now - first.since >= engine.settings().nanos(PoolSettings.ACQUIRE_TIMEOUT) / 2;
        if (call.kind == Call.Kind.CHECK && (checksAreQuick || urgent)) {
            checksAreQuick = false;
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
            case CHECK -> engine.inspector.condemn(slot, "its check hung", true);
            case REPAIR -> {
                // It may yet open something, so the resource is destroyed only when the repair returns.
                abort(call);
                engine.stock.writeOff(slot);
            }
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
        if (engine.calls.abandonedCreations() >= ABANDONED_CAP) {
            engine.calls.all().stream()
                    .filter(old -> old.kind == Call.Kind.CREATE && old.abandoned && !old.aborted)
                    .findFirst()
                    .filter(oldest -> lastAbandonedAt - oldest.startedAt >= sparedAge)
                    .ifPresent(oldest -> {
                        sparedAge = Math.min(LONGEST_SPARED, 2 * (lastAbandonedAt - oldest.startedAt));
                        interruptCreation(oldest);
                    });
        }
        engine.stock.freePlace();
    }

    void interruptCreation(Call<T> call) {
        call.aborted = true;
        engine.calls.interrupt(call);
    }

    private void warn(String doing, long age, String outcome) {
        String message = doing + " a resource has hung for " + PoolClock.describe(age) + ", so " + outcome;
        engine.host.events.log(Level.WARNING, message, null);
    }
}
