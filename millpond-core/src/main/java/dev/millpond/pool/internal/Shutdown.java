package dev.millpond.pool.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Closes engines that share a host, in steps that are each bounded. An interrupt is kept for later. */
final class Shutdown {
    /** How long calls in flight get to end by themselves. */
    private static final long SETTLE_NANOS = 1_000_000_000;

    private final Host host;
    private final List<? extends Engine<?>> engines;
    private boolean interrupted;

    Shutdown(Host host, List<? extends Engine<?>> engines) {
        this.host = host;
        this.engines = engines;
    }

    void run(Duration grace, Settings settings) {
        synchronized (host.lock) {
            engines.forEach(Shutdown::stopLending);
            await(engine -> Census.of(engine).busy() == 0, Setting.nanos(grace));
            engines.forEach(Shutdown::revokeLeases);
            await(engine -> engine.stock.places() == 0, SETTLE_NANOS);
            engines.forEach(engine -> giveUp(engine, false));
            await(engine -> engine.stock.places() == 0, settings.nanos(PoolSettings.VALIDATION_TIMEOUT));
            engines.forEach(engine -> giveUp(engine, true));
        }
        engines.forEach(engine -> engine.watch.cancel());
        host.timers.clear();
        host.runtime.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static <T> void stopLending(Engine<T> engine) {
        engine.setGate(Engine.CLOSED, true);
        engine.lender.turnAway(true);
        engine.stock.retireAll("the pool closed", false);
        for (Call<T> call : engine.calls.all()) {
            if (call.kind == Call.Kind.CREATE && call.abandoned) {
                engine.watchdog.interruptCreation(call);
            }
        }
    }

    private static <T> void revokeLeases(Engine<T> engine) {
        for (Slot<T> slot : engine.table.all()) {
            if (slot.tryHold(SlotState.LENT) || slot.tryHold(SlotState.RETURNING)) {
                String message = Diagnosis.holderOf(slot) + " still held a resource after the grace period of close";
                engine.host.events.log(Level.WARNING, message + ", so it is aborted", slot.borrowStack);
                engine.stock.destroy(slot, "the pool closed", true);
            }
        }
    }

    private static <T> void giveUp(Engine<T> engine, boolean evenOnDestroying) {
        for (Call<T> call : engine.calls.all()) {
            if (call.kind == Call.Kind.CREATE) {
                engine.watchdog.interruptCreation(call);
            }
            if (evenOnDestroying || call.kind != Call.Kind.DESTROY) {
                engine.watchdog.giveUp(call);
            }
        }
    }

    /** Waits by the pool's clock or the real one, whichever passes first, so that a stopped clock cannot hang it. */
    private void await(Predicate<Engine<?>> done, long nanos) {
        long start = host.clock.nanoTime();
        long realStart = System.nanoTime();
        for (Engine<?> engine : engines) {
            while (!done.test(engine)) {
                long left = nanos - Math.max(host.clock.nanoTime() - start, System.nanoTime() - realStart);
                if (left <= 0) {
                    return;
                }
                try {
                    TimeUnit.NANOSECONDS.timedWait(
                            host.lock, PoolClock.of(host.clock).sleepFor(left));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
    }
}
