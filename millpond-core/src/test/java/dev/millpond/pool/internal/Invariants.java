package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.internal.state.StateInvariants;
import java.util.List;

/** Checks a pool's books, under its lock. */
public final class Invariants {
    private Invariants() {}

    public static void check(PoolControl pool) {
        List<String> broken = ((PoolOperations<?>) pool).engine.ask((state, now) -> StateInvariants.broken(state));
        assertThat(broken).as("broken invariants").isEmpty();
    }

    /** Counts a plain pool's calls to its factory that have not ended. */
    public static int callsInFlight(Pool<?> pool) {
        return ((PoolOperations<?>) pool).engine.ask((state, now) -> StateInvariants.callsInFlight(state));
    }

    /** Tells whether a plain pool's next borrow would be one compare-and-set. */
    public static boolean takesFastPath(Object pool) {
        return ((PoolOperations<?>) pool).engine.ask((state, now) -> StateInvariants.takesFastPath(state));
    }
}
