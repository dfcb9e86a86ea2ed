package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Sizing;
import dev.millpond.thread.ThreadPoolSettings;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/**
 * Model-checks a whole pool, with its real workers but no monitor, whose ticks would cover up a lost wake-up. A task
 * that is overlooked, or a worker that never leaves, shows as a deadlock.
 */
class CrewModelTest {
    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 150);

    @FunctionalInterface
    private interface Scenario {
        void play(WorkerPool pool) throws Exception;
    }

    @Test
    void aTaskIsFoundByAWorkerThatIsGoingToRest() {
        check(pool -> {
            // This thread plays the worker, so that every interleaving lies within the race.
            Parts parts = pool.parts;
            Worker worker = new Worker(parts);
            parts.crew.reserve(1);
            parts.crew.enlist(worker);
            pool.execute(() -> {});
            parts.queue.poll();
            Thread submitter = start(() -> pool.execute(() -> {}));
            parts.crew.rest(worker);
            submitter.join();
            require(worker.status == Worker.Status.AWAKE);
        });
    }

    @Test
    void aTaskIsNotStrandedByTheLastWorkerRetiring() {
        check(pool -> {
            pool.submit(() -> 1).get();
            Thread retirer = start(() -> pool.parts.crew.shrinkTo(0, "idle"));
            pool.submit(() -> 2).get();
            retirer.join();
        });
    }

    @Test
    void aTaskBehindABlockedOneRunsOnceTheMaximumAllows() {
        check(pool -> {
            CountDownLatch second = new CountDownLatch(1);
            Thread resizer = start(() -> pool.resize(0, 2));
            Future<?> first = pool.runTask(second::await);
            pool.execute(second::countDown);
            first.get();
            resizer.join();
        });
    }

    @Test
    void aTaskThatRacesShutdownIsRefusedOrRuns() {
        check(pool -> {
            Thread closer = start(pool::shutdown);
            try {
                pool.submit(() -> 1).get();
            } catch (RejectedExecutionException refused) {
                require(pool.parts.queue.tail() == 0);
            }
            closer.join();
        });
    }

    @Test
    void aTaskThatRacesShutdownNowRunsOrIsHandedBack() {
        check(pool -> {
            AtomicInteger runs = new AtomicInteger();
            Future<?> future = pool.submit(runs::incrementAndGet);
            List<Runnable> unstarted = pool.shutdownNow();
            require(future.isCancelled() == !unstarted.isEmpty());
            unstarted.forEach(Runnable::run);
            if (unstarted.isEmpty()) {
                future.get();
            }
            require(runs.get() == 1);
        });
    }

    private static void check(Scenario scenario) {
        Settings settings = Settings.defaults()
                .with(ThreadPoolSettings.MIN_THREADS, 0)
                .with(ThreadPoolSettings.MAX_THREADS, 1)
                .with(ThreadPoolSettings.SIZING, Sizing.DEMAND);
        Plan plan = new Plan("model", settings, () -> 0, null, List.of(), null, null);
        Lincheck.runConcurrentTest(INTERLEAVINGS, () -> {
            WorkerPool pool = new WorkerPool(plan);
            // Keeps the pool from terminating, which involves threads that are outside the model.
            pool.parts.lifecycle.threadsComing(1);
            try {
                scenario.play(pool);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            pool.shutdown();
        });
    }

    private static Thread start(Runnable action) {
        Thread thread = new Thread(action);
        thread.start();
        return thread;
    }

    /** An assertion library would be model-checked along with the pool. */
    private static void require(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }
}
