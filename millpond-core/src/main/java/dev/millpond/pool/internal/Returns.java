package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.PoolSettings;
import java.lang.System.Logger.Level;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes back the resources that cannot simply become idle. Called without the lock. */
final class Returns<T> {
    private static final long NEWBORN_NANOS = 1_000_000_000;

    private final Engine<T> engine;

    Returns(Engine<T> engine) {
        this.engine = engine;
    }

    void clean(Slot<T> slot) {
        takeBack(slot, engine.stock::shelve);
    }

    void broken(Slot<T> slot, @Nullable Throwable cause) {
        engine.host.events.log(Level.DEBUG, "a resource was reported broken", cause);
        takeBack(slot, held -> engine.inspector.mendOrReplace(held, "it was reported broken"));
    }

    /** Asks the factory about a slot that has just been lent, and takes it back if it is unfit. */
    boolean passesScreening(Slot<T> slot) {
        if (!engine.factory.screens) {
            return true;
        }
        boolean fit = engine.factory.isLendable(slot.resource());
        if (slot.lendings() == 1 && (fit || engine.now() - slot.bornAt < NEWBORN_NANOS)) {
            synchronized (engine.lock) {
                engine.outage.noteFirstLending(fit);
                engine.supply.plan();
            }
        }
        if (!fit && slot.beginReturn(slot.stamp())) {
            takeBack(slot, held -> engine.inspector.condemn(held, "it was unfit to lend", false));
        }
        return fit;
    }

    void unclean(Slot<T> slot, Throwable failure) {
        engine.host.events.log(Level.WARNING, "a resource could not be reset, so it is replaced", failure);
        takeBack(slot, held -> engine.inspector.condemn(held, "its reset failed", false));
    }

    void aborted(Slot<T> slot, String reason) {
        takeBack(slot, held -> engine.stock.replace(held, reason, true));
    }

    void afterReset(Slot<T> slot, Slot.Reset<T> reset) {
        endBorrow(slot);
        CountDownLatch done = new CountDownLatch(1);
        Call<T> call;
        synchronized (engine.lock) {
            if (slot.state() != SlotState.RETURNING) {
                return;
            }
            call = engine.calls.start(Call.Kind.RESET, slot, () -> reset.reset(slot.resource()), (ended, failure) -> {
                if (!ended.abandoned) {
                    if (failure == null) {
                        takeBack(slot, engine.stock::shelve);
                    } else {
                        unclean(slot, failure.cause());
                    }
                }
                done.countDown();
            });
        }
        engine.table.hint(Thread.currentThread(), slot);
        if (!await(done, call.startedAt + engine.settings().nanos(PoolSettings.RESET_TIMEOUT))) {
            synchronized (engine.lock) {
                engine.watchdog.giveUp(call);
                engine.supply.plan();
            }
        }
    }

    private boolean await(CountDownLatch done, long deadline) {
        boolean interrupted = false;
        for (long left; done.getCount() > 0 && (left = deadline - engine.now()) > 0; ) {
            try {
                boolean unused = done.await(PoolClock.of(engine.host.clock).sleepFor(left), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return done.getCount() == 0;
    }

    private void takeBack(Slot<T> slot, Consumer<Slot<T>> then) {
        endBorrow(slot);
        synchronized (engine.lock) {
            // If this fails, the pool revoked the lease meanwhile and destroys the resource itself.
            if (slot.tryHold(SlotState.RETURNING)) {
                then.accept(slot);
                engine.lender.dispatch(false);
                engine.supply.plan();
            }
        }
    }

    private void endBorrow(Slot<T> slot) {
        slot.borrowStack = null;
        if (slot.timed) {
            slot.timed = false;
            long held = engine.now() - slot.timedFrom;
            engine.host.tellTimers(timer -> timer.returned(held));
        }
    }
}
