package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.Watched;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The factory calls in flight, oldest first. Guarded by the engine's lock. */
final class Calls<T> {
    private final Engine<T> engine;
    private final Set<Call<T>> inFlight = new LinkedHashSet<>();
    private final int[] onTime = new int[Call.Kind.values().length];
    private int abandoned;
    private int abandonedCreations;
    private long started;

    Calls(Engine<T> engine) {
        this.engine = engine;
    }

    Call<T> start(Call.Kind kind, @Nullable Slot<T> slot, Call.Body body, Call.Ending<T> ending) {
        Call<T> call = new Call<>(kind, ++started, slot, engine.now());
        inFlight.add(call);
        count(kind, 1);
        engine.host.threads.execute(() -> run(call, body, ending));
        engine.needTicks(Watched.USUAL_TICK);
        return call;
    }

    private void run(Call<T> call, Call.Body body, Call.Ending<T> ending) {
        Throwable thrown = call.run(body);
        Failure failure = thrown == null ? null : engine.factory.examine(thrown, call.kind == Call.Kind.CREATE);
        synchronized (engine.lock) {
            inFlight.remove(call);
            if (call.abandoned) {
                abandoned--;
                abandonedCreations -= call.kind == Call.Kind.CREATE ? 1 : 0;
            } else if (!call.late) {
                count(call.kind, -1);
            }
            ending.ended(call, failure);
            engine.lender.dispatch(true);
            engine.supply.plan();
            engine.lock.notifyAll();
        }
    }

    @SuppressWarnings("EnumOrdinal")
    private void count(Call.Kind kind, int change) {
        onTime[kind.ordinal()] += change;
    }

    @SuppressWarnings("EnumOrdinal")
    int onTime(Call.Kind kind) {
        return onTime[kind.ordinal()];
    }

    void markLate(Call<T> call) {
        if (!call.late) {
            call.late = true;
            count(call.kind, -1);
        }
    }

    /** Returns false if the call has ended or was abandoned before. */
    boolean abandon(Call<T> call) {
        if (call.abandoned || !inFlight.contains(call)) {
            return false;
        }
        markLate(call);
        call.abandoned = true;
        abandoned++;
        abandonedCreations += call.kind == Call.Kind.CREATE ? 1 : 0;
        return true;
    }

    void interrupt(Call<T> call) {
        engine.host.threads.execute(call::interrupt);
    }

    int abandoned() {
        return abandoned;
    }

    int abandonedCreations() {
        return abandonedCreations;
    }

    /** Counts the calls that are not abandoned. */
    int awaited() {
        return inFlight.size() - abandoned;
    }

    long lastSequence() {
        return started;
    }

    List<Call<T>> all() {
        return inFlight.isEmpty() ? List.of() : new ArrayList<>(inFlight);
    }
}
