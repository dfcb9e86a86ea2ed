package dev.millpond.pool.internal;

import dev.millpond.monitor.Health;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.RemoteFactory.Refusal;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides when to create resources, and what to do with each result. Guarded by the engine's lock. */
final class Supply<T> {
    private static final int MOST_IN_FLIGHT = 16;

    private final Engine<T> engine;

    /** Resources to create beyond what the policy asks for: replacements, mostly. */
    private int owed;

    /** Whether a borrower that would not wait has found nothing since the last creation began. */
    private boolean missed;

    /** The results of calls up to this sequence number were made from old settings, and are discarded. */
    private long outdatedUpTo;

    Supply(Engine<T> engine) {
        this.engine = engine;
    }

    private final class Creation implements Call.Body {
        @Nullable
        T resource;

        boolean stopgap;

        @Override
        public void run() throws Exception {
            T created = Objects.requireNonNull(engine.factory.user.create(), "The factory created null");
            resource = created;
            stopgap = engine.factory.isStopgap(created);
        }
    }

    void oweOne() {
        owed = Math.min(owed + 1, engine.settings().get(PoolSettings.MAX_SIZE));
    }

    void forgiveDebt() {
        owed = 0;
        missed = false;
    }

    boolean hasMissed() {
        return missed;
    }

    /** A borrower would not wait; the next one should find something. */
    void noteMiss() {
        engine.sizer.noteWait(true);
        if (engine.table.size() < engine.sizer.ceiling()) {
            owed = Math.max(owed, 1);
            missed = true;
            plan();
        }
    }

    void outdateCreations() {
        outdatedUpTo = engine.calls.lastSequence();
        engine.outage.doubt();
        engine.outage.retryNow();
    }

    int creating() {
        return engine.calls.onTime(Call.Kind.CREATE);
    }

    /** Counts the waiters that no check in flight will serve. */
    int unservedWaiters() {
        return Math.max(0, engine.queue.size() - engine.calls.onTime(Call.Kind.CHECK));
    }

    /** Starts whatever checks and creations are needed now. Call it after any change; it is cheap when none are. */
    void plan() {
        if (engine.gateHas(Engine.CLOSED | Engine.SUSPENDED)) {
            return;
        }
        engine.inspector.startChecks();
        int size = engine.table.size();
        int max = engine.settings().get(PoolSettings.MAX_SIZE);
        owed = Math.max(0, Math.min(owed, engine.sizer.ceiling() - size));
        boolean starved = unservedWaiters() > 0;
        boolean probing = engine.outage.needsProbe() && engine.host.quota.stillWants(engine);
        int extra = Math.max(owed, starved || probing ? 1 : 0);
        int wanted = Math.min(Math.max(engine.sizer.target(), size + extra), engine.sizer.ceiling());
        int parallel = engine.outage.isProven() ? MOST_IN_FLIGHT : 1;
        while (size + creating() < wanted
                && creating() < parallel
                && engine.stock.places() < max
                && engine.outage.mayTry()
                && engine.host.quota.permits(engine, starved || missed)) {
            if (starved && size + creating() >= Math.max(engine.sizer.target(), size + owed)) {
                engine.sizer.report(size + creating(), size + creating() + 1, "a borrower is waiting");
            }
            create();
        }
    }

    private void create() {
        engine.outage.noteAttempt();
        missed = false;
        engine.stock.takePlace();
        Creation creation = new Creation();
        engine.calls.start(Call.Kind.CREATE, null, creation, (call, failure) -> {
            if (failure == null) {
                created(call, Objects.requireNonNull(creation.resource), creation.stopgap);
            } else {
                failed(call, failure);
            }
        });
    }

    private void created(Call<T> call, T resource, boolean stopgap) {
        long took = engine.now() - call.startedAt;
        engine.counts.created++;
        engine.watchdog.noteCreation(took);
        engine.host.events.fire(listener -> listener.onCreate(engine.name(), Duration.ofNanos(took)));
        String unwanted = whyUnwanted(call);
        if (call.abandoned) {
            engine.stock.takePlace();
        }
        if (call.sequence > outdatedUpTo) {
            engine.outage.succeeded(call);
        }
        Slot<T> slot = engine.stock.admit(resource);
        if (unwanted != null) {
            engine.stock.destroy(slot, unwanted, false);
            return;
        }
        owed = Math.max(0, owed - 1);
        if (call.abandoned) {
            // The server may have closed it while the call hung.
            engine.inspector.suspect(slot);
        }
        slot.stopgap = stopgap;
        engine.stock.shelve(slot);
        engine.renewal.noteCreated(slot);
    }

    private @Nullable String whyUnwanted(Call<T> call) {
        if (engine.gateHas(Engine.CLOSED) || call.sequence <= outdatedUpTo) {
            return "it was created too late";
        }
        int max = engine.settings().get(PoolSettings.MAX_SIZE);
        // A late result comes before creations still in flight, since it serves a waiter now.
        boolean room = call.abandoned
                ? engine.stock.places() - creating() < max && engine.host.quota.hasRoom()
                : engine.table.size() < max;
        return room ? null : "the pool was full when it was created";
    }

    private void failed(Call<T> call, Failure failure) {
        boolean current = !engine.gateHas(Engine.CLOSED) && call.sequence > outdatedUpTo;
        if (current) {
            engine.counts.createFailures++;
            engine.host.events.fire(listener -> listener.onCreateFailure(engine.name(), failure.cause()));
        }
        // A call that the pool interrupted says nothing about the server.
        if (current && !call.aborted && engine.outage.failed(call, failure)) {
            owed = 0;
            boolean down = failure.refusal() != Refusal.BUSY && engine.health() == Health.DOWN;
            if (down) {
                engine.lender.turnAway(engine.failsFast());
            }
        }
        if (!call.abandoned) {
            engine.stock.freePlace();
        }
    }
}
