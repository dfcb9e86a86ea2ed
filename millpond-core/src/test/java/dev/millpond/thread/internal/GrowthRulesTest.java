package dev.millpond.thread.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.sizing.BuiltInPolicy;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.internal.Growth.Change;
import org.junit.jupiter.api.Test;

/** The rules of growth, with no threads. */
class GrowthRulesTest {
    private static final long MILLIS = 1_000_000;

    private final Limits limits = Limits.of(Settings.defaults()
            .with(ThreadPoolSettings.MIN_THREADS, 2)
            .with(ThreadPoolSettings.MAX_THREADS, 10)
            .with(ThreadPoolSettings.QUEUE_CAPACITY, 100));
    private final PoolRuntime runtime = new PoolRuntime(Unwatched.spec(limits.settings(), () -> 0), "test", null);
    private SizingDecision decision = new SizingDecision(0, 3, "policy");
    private final BuiltInPolicy policy = sample -> decision;
    private final Growth growth = new Growth(runtime, () -> policy, limits, () -> {});

    /** Lets 50 ms pass with every worker busy. */
    private Change tick(int size, int queued, long completed) {
        observe(size, queued, completed);
        return growth.review(limits, size, 0, 0);
    }

    private void observe(int size, int queued, long completed) {
        growth.observe(
                new LoadSample(0, 2, 10, size, 0, size, size, queued, queued > 0, 0, completed, 0, 0, 1, -1, 1, 0, 0),
                queued,
                50 * MILLIS);
    }

    @Test
    void theMinimumOverrulesThePolicyAndCountsWorkersThatAreComing() {
        decision = new SizingDecision(0, 1, "policy");

        assertThat(tick(0, 0, 0)).isEqualTo(new Change(2, "below the minimum"));
        assertThat(growth.limit()).isEqualTo(2);
        assertThat(growth.review(limits, 1, 1, 0).by()).isZero();
        assertThat(tick(5, 0, 0)).isEqualTo(new Change(-3, "policy"));
    }

    @Test
    void aPolicysTargetStaysWithinItsLimitAndTheMaximum() {
        decision = new SizingDecision(50, 4, "policy");
        assertThat(tick(2, 0, 0)).isEqualTo(new Change(2, "policy"));

        decision = SizingDecision.of(50, "policy");
        assertThat(tick(2, 0, 0)).isEqualTo(new Change(8, "policy"));
        assertThat(growth.review(limits, 12, 0, 0)).isEqualTo(new Change(-2, "its limits were changed"));
    }

    @Test
    void workersAddedSinceTheSampleAreKept() {
        observe(4, 0, 0);

        assertThat(growth.review(limits, 7, 0, 0).by()).isEqualTo(-2);
    }

    @Test
    void eachTaskPastTheQueuesCapacityGetsAWorker() {
        tick(3, 0, 0);

        assertThat(growth.review(limits, 3, 0, 105)).isEqualTo(new Change(2, "the queue is full"));
        assertThat(growth.limit()).isEqualTo(5);
        assertThat(growth.review(limits, 3, 0, 500).by()).isEqualTo(7);
    }

    @Test
    void aStandstillLiftsTheLimitUntilSomethingCompletes() {
        tick(3, 4, 0);
        tick(3, 4, 0);
        assertThat(growth.limit()).isEqualTo(3);

        assertThat(tick(3, 4, 0)).isEqualTo(new Change(4, "tasks are waiting and nothing completes"));
        assertThat(growth.limit()).isEqualTo(10);
        tick(7, 0, 1);
        assertThat(growth.limit()).isEqualTo(3);
    }

    @Test
    void theThroughputPolicyStartsAtOneWorkerForEachCore() {
        Settings demand = Unwatched.upTo(10_000);
        Growth builtIn = new Growth(runtime, null, Limits.of(demand), () -> {});
        assertThat(builtIn.limit()).isEqualTo(10_000);

        builtIn.review(Limits.of(demand.with(ThreadPoolSettings.SIZING, Sizing.THROUGHPUT)), 0, 0, 0);
        assertThat(builtIn.limit()).isEqualTo(PoolRuntime.CORES);
    }

    @Test
    void aRefusedThreadPausesStartsAndIsForgottenOnlyOnceNoneIsNeeded() {
        StartBackoff backoff = new StartBackoff();
        assertThat(backoff.failed()).isTrue();
        assertThat(backoff.failed()).as("is the first of a run").isFalse();
        backoff.tick(0, true);
        backoff.tick(99 * MILLIS, true);
        assertThat(backoff.isPaused()).isTrue();

        backoff.tick(100 * MILLIS, false);
        assertThat(backoff.isPaused()).isFalse();
        backoff.tick(1000 * MILLIS, true);
        assertThat(backoff.isFailing()).isTrue();
        backoff.tick(1000 * MILLIS, false);
        assertThat(backoff.isFailing()).isFalse();
    }
}
