package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Chain;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** One partition's calls that have not ended, oldest first, and counts of them that take no walk. */
@SuppressWarnings("EnumOrdinal")
final class FactoryCalls<T> {
    private final Chain<FactoryCall<T>> inFlight = new Chain<>();
    private final Consumer<FactoryCall<T>> onEnd;
    private long lastSequence;

    // By purpose; recount() derives them from the calls.
    private final int[] onTime = new int[Kind.values().length];
    private final int[] awaited = new int[onTime.length];
    private int abandoned;
    private int abandonedCreations;

    FactoryCalls(Consumer<FactoryCall<T>> onEnd) {
        this.onEnd = onEnd;
    }

    /** Makes a call, which the caller fills in and then adds. */
    FactoryCall<T> make(Kind kind, UserFactory<T> factory) {
        return new FactoryCall<>(kind, ++lastSequence, factory, onEnd);
    }

    void add(FactoryCall<T> call) {
        inFlight.add(call.inFlight);
        count(call, 1);
    }

    boolean contains(FactoryCall<T> call) {
        return call.inFlight.chain() != null;
    }

    void remove(FactoryCall<T> call) {
        call.lane.remove();
        call.inFlight.remove();
        count(call, -1);
    }

    void markLate(FactoryCall<T> call) {
        count(call, -1);
        call.late = true;
        count(call, 1);
    }

    void abandon(FactoryCall<T> call) {
        count(call, -1);
        call.lane.remove();
        call.late = true;
        call.abandoned = true;
        count(call, 1);
    }

    private void count(FactoryCall<T> call, int change) {
        onTime[call.purpose().ordinal()] += call.late ? 0 : change;
        awaited[call.purpose().ordinal()] += call.abandoned ? 0 : change;
        abandoned += call.abandoned ? change : 0;
        abandonedCreations += call.abandoned && call.kind == Kind.CREATE ? change : 0;
    }

    void recount() {
        Arrays.fill(onTime, 0);
        Arrays.fill(awaited, 0);
        abandoned = 0;
        abandonedCreations = 0;
        all().forEach(call -> count(call, 1));
    }

    int onTime(Kind purpose) {
        return onTime[purpose.ordinal()];
    }

    /** Counts the calls that are not abandoned. */
    int awaited(Kind purpose) {
        return awaited[purpose.ordinal()];
    }

    int awaited() {
        return inFlight.size() - abandoned;
    }

    int abandoned() {
        return abandoned;
    }

    int abandonedCreations() {
        return abandonedCreations;
    }

    long lastSequence() {
        return lastSequence;
    }

    List<FactoryCall<T>> all() {
        return inFlight.size() == 0 ? List.of() : inFlight.toList();
    }
}
