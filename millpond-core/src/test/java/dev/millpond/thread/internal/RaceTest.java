package dev.millpond.thread.internal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.testing.Hang;
import dev.millpond.testing.TestClock;
import dev.millpond.thread.Overflow;
import dev.millpond.thread.ThreadPoolSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Races on real workers, with no monitor to come to the rescue. */
class RaceTest {
    private final TestClock clock = new TestClock();
    private final Hang hang = new Hang();
    private final List<WorkerPool> pools = new ArrayList<>();

    private WorkerPool pool(Settings settings, MonotonicClock time) {
        WorkerPool pool = Unwatched.pool(settings, time);
        pools.add(pool);
        return pool;
    }

    private static Thread start(Runnable action) {
        Thread thread = new Thread(action);
        thread.start();
        return thread;
    }

    @AfterEach
    void stopPools() {
        hang.release();
        pools.forEach(WorkerPool::shutdownNow);
    }

    @Test
    void noTaskIsStrandedWhileWorkersRestRetireAndAreResized() throws Exception {
        WorkerPool pool = pool(Unwatched.upTo(1), clock);
        Random random = new Random(1);
        int rounds = 20_000;
        for (int round = 0; round < rounds; round++) {
            // Each step races the workers that are still going to rest, starting or leaving after the last.
            switch (random.nextInt(64)) {
                case 0 -> retireIdleWorkers(pool);
                case 1 -> pool.resize(0, 1 + random.nextInt(2));
                default -> {}
            }
            Future<?> future = pool.submit(() -> {});
            for (int spins = 20_000; spins > 0 && !future.isDone(); spins--) {
                Thread.onSpinWait();
            }
            future.get(30, SECONDS);
            for (int spins = random.nextInt(50); spins > 0; spins--) {
                Thread.onSpinWait();
            }
        }
        pool.shutdown();

        assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
        assertThat(pool.stats()).extracting("completed", "threads").containsExactly((long) rounds, 0);
    }

    /** Shows the policy an idle pool whose peak is long forgotten. */
    private void retireIdleWorkers(WorkerPool pool) {
        clock.jump(Duration.ofHours(1));
        pool.engine.sampled(
                new LoadSample(clock.nanoTime(), 0, 2, 2, 0, 0, 0, 0, false, 0, 0, 0, 0, 1, -1, 1, 0, 0), 0);
    }

    @Test
    void shutdownNowInterruptsATaskThatHasLeftTheQueueButNotStarted() throws Exception {
        // The worker starts a second one on its way to its task, and reads the clock to time that.
        Thread test = Thread.currentThread();
        WorkerPool pool = Unwatched.withoutThreads(Unwatched.upTo(2), () -> {
            if (Thread.currentThread() != test) {
                hang.enter();
            }
            return 0;
        });
        pools.add(pool);
        Future<?> taken = pool.runTask(new CountDownLatch(1)::await);
        Future<?> queued = pool.runTask(() -> {});
        pool.engine.open();
        await().until(() -> hang.stuck() == 1);

        assertThat(pool.shutdownNow()).hasSize(1);
        hang.release();

        assertThat(taken).failsWithin(30, SECONDS).withThrowableThat().withCauseInstanceOf(InterruptedException.class);
        assertThat(queued).isCancelled();
    }

    @Test
    void aSubmitterThatCallsForHelpAfterTerminationStartsNoThread() {
        WorkerPool pool = pool(Unwatched.upTo(1), clock);
        pool.close();

        pool.engine.taskWaits();

        assertThat(pool.stats().lastSizeChange()).isEmpty();
    }

    @Test
    void aCrashMakesRoomForAWaitingSubmitter() throws Exception {
        Settings settings = Unwatched.upTo(1)
                .with(ThreadPoolSettings.QUEUE_CAPACITY, 0)
                .with(ThreadPoolSettings.OVERFLOW, Overflow.WAIT)
                .with(ThreadPoolSettings.OVERFLOW_TIMEOUT, Duration.ofHours(1));
        WorkerPool pool = pool(settings, MonotonicClock.SYSTEM);
        pool.execute(() -> {
            hang.enter();
            throw new LinkageError();
        });
        await().until(() -> hang.stuck() == 1);
        FutureTask<String> next = new FutureTask<>(() -> "ran");
        Thread submitter = start(() -> pool.execute(next));
        await().until(() -> LockSupport.getBlocker(submitter) instanceof Admission);
        hang.release();

        assertThat(next.get(30, SECONDS)).isEqualTo("ran");
    }
}
