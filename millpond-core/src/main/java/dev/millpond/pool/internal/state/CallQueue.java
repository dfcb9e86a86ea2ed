package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Chain;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.util.concurrent.Executor;

/**
 * Bounds how many calls a whole pool makes to its factories at once. Each class of call may begin only while fewer than its
 * limit are running, so slow destructions leave room for checks, and both for creations. An abandoned call does not count.
 */
final class CallQueue {
    static final int MOST_RUNNING = 128;
    private static final int MOST_FOR_CHECKS = 120;
    private static final int MOST_FOR_DESTRUCTIONS = 112;

    private final Executor helpers;
    private final Chain<FactoryCall<?>> running = new Chain<>();
    private final Chain<FactoryCall<?>> creations = new Chain<>();
    private final Chain<FactoryCall<?>> checks = new Chain<>();
    private final Chain<FactoryCall<?>> destructions = new Chain<>();

    /** These have no limit: a borrower waits for each, so they cost no more threads than the application has. */
    private final Chain<FactoryCall<?>> resets = new Chain<>();

    CallQueue(Executor helpers) {
        this.helpers = helpers;
    }

    void add(FactoryCall<?> call) {
        Kind purpose = call.purpose();
        if (purpose == Kind.CHECK || purpose == Kind.REPAIR) {
            checks.add(call.lane);
        } else if (purpose == Kind.DESTROY) {
            destructions.add(call.lane);
        } else {
            (purpose == Kind.RESET ? resets : creations).add(call.lane);
        }
    }

    void interrupt(FactoryCall<?> call) {
        helpers.execute(call::interrupt);
    }

    /** Begins every call that has room. Its time limit runs from now. */
    void begin(long now) {
        begin(resets, Integer.MAX_VALUE, now);
        begin(creations, MOST_RUNNING, now);
        begin(checks, MOST_FOR_CHECKS, now);
        begin(destructions, MOST_FOR_DESTRUCTIONS, now);
    }

    private void begin(Chain<FactoryCall<?>> queue, int limit, long now) {
        for (FactoryCall<?> call; (call = queue.first()) != null && running.size() < limit; ) {
            helpers.execute(call);
            call.begun = true;
            call.begunAt = now;
            if (queue == resets) {
                call.lane.remove();
            } else {
                running.add(call.lane);
            }
        }
    }
}
