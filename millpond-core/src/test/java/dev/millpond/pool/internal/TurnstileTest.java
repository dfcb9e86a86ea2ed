package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolSpec;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Time passes only as a waiter reads it, so one thread can play both parts. */
class TurnstileTest {
    private static final long STEP = Turnstile.PATIENCE_NANOS / 20;

    private final Turnstile turnstile = new Turnstile(this::readTime);
    private long now;
    private long freedAt = Long.MAX_VALUE;
    private boolean othersKeepWinning;

    private long readTime() {
        now += STEP;
        if (now >= freedAt) {
            freedAt = Long.MAX_VALUE;
            othersKeepWinning = false;
            turnstile.takenAt = Turnstile.FREE;
        } else if (othersKeepWinning) {
            turnstile.takenAt = now;
        }
        return now;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onceAVirtualThreadHasComeEveryThreadWaitsForTheTurn(boolean virtual) {
        assertThat(turnstile.take(true)).isTrue();
        freedAt = Turnstile.PATIENCE_NANOS / 2;

        assertThat(turnstile.take(virtual)).isTrue();
        assertThat(now).isGreaterThanOrEqualTo(Turnstile.PATIENCE_NANOS / 2);
    }

    @Test
    void platformThreadsAloneDoNotEvenReadTheTime() {
        assertThat(turnstile.take(false)).isFalse();
        assertThat(now).isZero();
    }

    @Test
    void aStalledHolderIsWaitedForOnceAndNotByEachThread() {
        turnstile.take(true);

        assertThat(turnstile.take(true)).isFalse();
        long gaveUpAt = now;
        assertThat(turnstile.take(true)).isFalse();

        assertThat(gaveUpAt).isBetween(Turnstile.PATIENCE_NANOS, Turnstile.PATIENCE_NANOS + 4 * STEP);
        assertThat(now).isEqualTo(gaveUpAt + STEP);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyAPlatformThreadThatKeepsLosingGoesOnToTheLock(boolean virtual) {
        turnstile.take(true);
        othersKeepWinning = true;
        freedAt = 2 * Turnstile.PATIENCE_NANOS;

        assertThat(turnstile.take(virtual)).isEqualTo(virtual);
    }

    @Test
    @Tag("virtual-threads")
    void aVirtualThreadsEntryHasTheTurnAndFreesItEvenIfAnErrorThrowsItOut() throws Exception {
        PoolSpec spec = new PoolSpec("turn", Settings.defaults(), MonotonicClock.SYSTEM, null, List.of(), null);
        Engine<Object> engine = new Engine<>(spec, false, false);
        AtomicBoolean hadTurn = new AtomicBoolean();
        FutureTask<?> entry = new FutureTask<>(
                () -> engine.enter((state, time) -> {
                    hadTurn.set(engine.turnstile.takenAt != Turnstile.FREE);
                    throw new StackOverflowError();
                }),
                null);

        Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, entry);

        assertThatThrownBy(entry::get).hasCauseInstanceOf(StackOverflowError.class);
        assertThat(hadTurn.get()).isEqualTo(Runtime.version().feature() >= 24);
        assertThat(engine.turnstile.takenAt).isEqualTo(Turnstile.FREE);
    }
}
