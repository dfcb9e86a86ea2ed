package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.PoolControl;
import dev.millpond.pool.internal.state.StateInvariants;
import java.util.List;

/** Checks a pool's books, under its lock. */
public final class Invariants {
    private Invariants() {}

    public static void check(PoolControl pool) {
        List<String> broken = ((ForwardingControl<?>) pool).engine.ask((state, now) -> StateInvariants.broken(state));
        assertThat(broken).as("broken invariants").isEmpty();
    }

    /** Has the next entry repair the state, as if an error had ended the last. */
    public static void tear(PoolControl pool) {
        assertThatThrownBy(() -> ((ForwardingControl<?>) pool).engine.enter((state, now) -> {
                    throw new OutOfMemoryError("pretend");
                }))
                .isInstanceOf(OutOfMemoryError.class);
    }
}
