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
import java.util.stream.IntStream;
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
    void aStandstillLeavesTheThroughputPolicysLimitWhileWorkersCompute() {
        Limits defaults = Limits.of(Settings.defaults());
        Growth builtIn = new Growth(runtime, null, defaults, () -> {});
        for (long now = 0; now < 1000 * MILLIS; now += 50 * MILLIS) {
            builtIn.observe(
                    new LoadSample(now, 1, 200, 4, 0, 4, 4, 500, true, now, 0, 0, 0, 1, now, 1, 4, 4),
                    500,
                    50 * MILLIS);

            assertThat(builtIn.review(defaults, 4, 0, 0).by()).isZero();
            assertThat(builtIn.limit()).isEqualTo(4);
        }
    }

    @Test
    void aLongTaskComputesWhileItKeepsACoreBusy() {
        Observation seen = new Observation();
        seen.update(1, 0, 0);
        use(seen, 9, 2.5);
        assertThat(seen.isOnLongComputation()).as("before 100 ms").isFalse();
        use(seen, 100, 2.5);
        assertThat(seen.isOnLongComputation()).as("on a quarter of a core").isTrue();
        use(seen, 30, 1);
        assertThat(seen.isOnLongComputation()).as("on a tenth of a core").isFalse();
    }

    @Test
    void aLongTaskThatIsMostlySeenComputingCountsThroughAGlimpseOfSomethingElse() {
        Observation seen = new Observation();
        seen.update(1, 0, 0);
        use(seen, 10, 0.1);
        for (int i = 0; i < 100; i++) {
            seen.noteSighting(i % 4 == 0);
            assertThat(seen.isOnLongComputation()).as("mostly in a socket").isFalse();
        }
        IntStream.range(0, 1000).forEach(i -> seen.noteSighting(true));
        IntStream.range(0, 20).forEach(i -> seen.noteSighting(false));
        assertThat(seen.isOnLongComputation()).isTrue();

        IntStream.range(0, 10).forEach(i -> seen.noteSighting(false));
        assertThat(seen.isOnLongComputation()).as("after 30 ticks in a socket").isFalse();
    }

    @Test
    void aTaskIsNotChargedWithTheCpuTimeOfThoseBeforeIt() {
        Observation seen = new Observation();
        seen.update(1, 100 * MILLIS, 1000 * MILLIS);
        seen.updateCpu(900 * MILLIS, 1000 * MILLIS);
        use(seen, 1, 0);
        assertThat(seen.isOnLongTask()).isTrue();
        assertThat(seen.isOnLongComputation()).isFalse();
    }

    @Test
    void aTaskHasStoppedAfterASecondWithoutCpuTimeUnlessTheWholeProcessPaused() {
        Observation seen = new Observation();
        seen.update(1, 0, 0);
        seen.updateCpu(0, 5000 * MILLIS);
        assertThat(seen.hasStopped()).isFalse();
        use(seen, 100, 0);
        assertThat(seen.hasStopped()).isTrue();
    }

    private static void use(Observation seen, int ticks, double millisInEach) {
        for (int i = 0; i < ticks; i++) {
            seen.update(1, 0, 10 * MILLIS);
            seen.updateCpu(seen.cpuNanos + (long) (millisInEach * MILLIS), 10 * MILLIS);
        }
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
