package dev.millpond.thread.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.testing.TestClock;
import dev.millpond.thread.TaskTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Time limits, with no threads: the test plays the monitor, the helpers and the worker. */
@SuppressWarnings("FutureReturnValueIgnored")
class DeadlinesTest {
    private static final long LIMIT = 500_000_000;

    private final TestClock clock = new TestClock();
    private final PoolSpec spec = Unwatched.spec(Settings.defaults(), clock);

    /** While a test holds this, its reports start no thread. */
    private final Object lock = new Object();

    private final PoolRuntime runtime = new PoolRuntime(spec, "test", lock);
    private final TaskCounters counters = new TaskCounters(runtime.events());
    private final Queue<Runnable> helpers = new ArrayDeque<>();
    private Runnable onDescribe = () -> {};
    private int descriptions;
    private final Deadlines deadlines = new Deadlines("pool", runtime.clock(), helpers::add, () -> {}, counters, () -> {
        descriptions++;
        onDescribe.run();
        return "its state";
    });

    private ManagedJob<String> queued() {
        ManagedJob<String> job =
                new ManagedJob<>(TaskCode.of("job", () -> "ran", null, null, null), LIMIT, LIMIT, false);
        deadlines.enterQueue(job);
        return job;
    }

    private long tickAfter(long nanos) {
        clock.jump(Duration.ofNanos(nanos));
        return deadlines.tick(clock.nanoTime());
    }

    private void runHelper() {
        synchronized (lock) {
            helpers.remove().run();
        }
    }

    @Test
    void theNextTickComesWhenTheFirstLimitPasses() {
        ManagedJob<String> job = queued();
        assertThat(tickAfter(0)).as("while limits keep coming").isEqualTo(Watched.URGENT_TICK);
        assertThat(tickAfter(100)).isEqualTo(LIMIT - 100);
        tickAfter(LIMIT - 101);
        assertThat(helpers).isEmpty();

        tickAfter(1);
        runHelper();
        assertThatThrownBy(job::join)
                .hasCauseInstanceOf(TaskTimeoutException.class)
                .hasRootCauseMessage(
                        "A task of thread pool pool (job) expired after its queueTimeout of 500 ms: its state");
        assertThat(tickAfter(0)).isEqualTo(Watched.QUIET_TICK);
    }

    @Test
    void anOverrunInterruptsOnlyWhileItsThreadIsOnThatJob() {
        TaskThread thread = new TaskThread();
        ManagedJob<String> job = queued();
        deadlines.startRunning(job, job.start(thread));
        deadlines.forget(job);
        tickAfter(LIMIT);
        runHelper();
        assertThat(Thread.currentThread().isInterrupted()).isTrue();

        job.release(thread);
        job.interruptIfStillRunning();
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aCrowdThatExpiresTogetherSharesDescriptionsAndOneHelper() {
        List<ManagedJob<String>> jobs =
                Stream.generate(this::queued).limit(1000).toList();
        onDescribe = () -> {
            if (descriptions > 1) {
                tickAfter(Watched.URGENT_TICK);
            }
        };
        tickAfter(LIMIT);
        runHelper();

        assertThat(jobs).allMatch(Job::isCompletedExceptionally);
        assertThat(descriptions).isEqualTo(10);
        assertThat(helpers).isEmpty();
    }

    @Test
    void jobsThatExpireTogetherKeepTheirOwnNames() {
        queued();
        ManagedJob<String> other =
                new ManagedJob<>(TaskCode.of("other", () -> "ran", null, null, null), LIMIT, 0, false);
        deadlines.enterQueue(other);
        tickAfter(LIMIT);
        runHelper();

        assertThatThrownBy(other::join).hasMessageContaining("(other)");
    }

    @Test
    void anExpiryThatRunsOutOfMemoryIsTriedAgain() {
        ManagedJob<String> job = queued();
        onDescribe = () -> {
            throw new OutOfMemoryError();
        };
        tickAfter(LIMIT);
        assertThatThrownBy(this::runHelper).isInstanceOf(OutOfMemoryError.class);

        onDescribe = () -> {};
        tickAfter(0);
        runHelper();
        assertThat(job).isCompletedExceptionally();
    }

    @Test
    void aTaskThatItsHolderCompletesAsItExpiresIsCountedOnce() {
        ManagedJob<String> job = queued();
        Places places = new Places(new TaskQueue(1), new WaitingSubmitters(), deadlines);
        job.place = places;
        onDescribe = () -> job.complete("instead");
        tickAfter(LIMIT);
        runHelper();

        assertThat(places.cancelled() + counters.timedOut.get()).isOne();
    }
}
