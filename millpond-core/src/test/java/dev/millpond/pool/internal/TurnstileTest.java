package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolSpec;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Time passes only as a waiter reads it, so one thread can play both parts. */
class TurnstileTest {
    private static final long STEP = Turnstile.SPIN_NANOS / 4;

    private final Turnstile turnstile = new Turnstile(this::readTime);
    private long now;
    private long freedAt = Long.MAX_VALUE;

    private long readTime() {
        now += STEP;
        if (now >= freedAt) {
            freedAt = Long.MAX_VALUE;
            turnstile.takenAt = Turnstile.FREE;
        }
        return now;
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true"})
    void aThreadWaitsForTheTurnIfItOrTheHolderIsVirtual(boolean holderIsVirtual, boolean waiterIsVirtual) {
        assertThat(turnstile.take(holderIsVirtual)).isTrue();
        freedAt = Turnstile.STALLED_NANOS / 2;

        assertThat(turnstile.take(waiterIsVirtual)).isTrue();
        assertThat(now).isGreaterThanOrEqualTo(Turnstile.STALLED_NANOS / 2);
    }

    @Test
    void platformThreadsLeaveTheirWaitingToTheLock() {
        turnstile.take(false);

        assertThat(turnstile.take(false)).isFalse();
        assertThat(now).isEqualTo(2 * STEP);
    }

    @Test
    void aStalledHolderIsWaitedForOnceAndNotByEachThread() {
        turnstile.take(true);

        assertThat(turnstile.take(true)).isFalse();
        long gaveUpAt = now;
        assertThat(turnstile.take(true)).isFalse();

        assertThat(gaveUpAt).isBetween(Turnstile.STALLED_NANOS, Turnstile.STALLED_NANOS + 4 * STEP);
        assertThat(now).isEqualTo(gaveUpAt + STEP);
    }

    @Test
    void anEntryHasTheTurnAndFreesItEvenIfAnErrorThrowsItOut() {
        PoolSpec spec = new PoolSpec("turn", Settings.defaults(), MonotonicClock.SYSTEM, null, List.of(), null);
        Engine<Object> engine = new Engine<>(spec, false, false);
        AtomicBoolean hadTurn = new AtomicBoolean();

        assertThatThrownBy(() -> engine.enter((state, time) -> {
                    hadTurn.set(engine.turnstile.takenAt != Turnstile.FREE);
                    throw new StackOverflowError();
                }))
                .isInstanceOf(StackOverflowError.class);

        assertThat(hadTurn.get()).isEqualTo(Runtime.version().feature() >= 24);
        assertThat(engine.turnstile.takenAt).isEqualTo(Turnstile.FREE);
    }
}
