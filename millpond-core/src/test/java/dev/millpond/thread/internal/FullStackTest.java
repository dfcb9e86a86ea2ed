package dev.millpond.thread.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testing.ChildJvm;
import dev.millpond.testing.Hang;
import dev.millpond.testing.TestClock;
import dev.millpond.thread.Overflow;
import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Makes each call overflow the stack at every point that it can, on a fresh pool each time. The pool must heal. */
class FullStackTest {
    @Test
    void aPoolHealsWhereverACallOverflowsTheStack(@TempDir Path folder) throws Exception {
        assertThat(ChildJvm.run(folder, Trial.class)).endsWith("all healed" + System.lineSeparator());
    }

    enum Call {
        EXECUTE_WAKES_A_WORKER,
        SUBMIT_STARTS_A_WORKER,
        RUN_TASK_WITH_LIMITS,
        SUBMIT_IN_PLACE_OF_A_CANCELLED_TASK,
        SUBMIT_IS_REFUSED,
        SUBMIT_WAITS_FOR_ROOM,
        SUBMIT_RUNS_ON_CALLER,
        CANCEL_QUEUED,
        CANCEL_RUNNING,
        ORDER_STARTS_A_LINE,
        ORDER_JOINS_A_LINE,
        CANCEL_IN_A_LINE,
        SCHEDULE,
        CANCEL_TIMER,
        RESIZE,
        SHUTDOWN,
        SHUTDOWN_NOW,
        CLOSE
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "UnnecessaryLambda", "CatchAndPrintStackTrace", "InfiniteRecursion"})
    static final class Trial {
        private static final Runnable NOTHING = () -> {};

        private final TestClock clock = new TestClock();
        private final Hang hang = new Hang();
        private final List<Future<?>> futures = new ArrayList<>();
        private final Call call;
        private final WorkerPool pool;
        private final Runnable action;
        private int framesToUnwind;
        private Throwable thrown;

        public static void main(String[] args) {
            LogManager.getLogManager().reset();
            Runnable all = () -> {
                try {
                    for (Call call : Call.values()) {
                        // The first use loads classes, which takes far more stack than the call itself.
                        sweep(call, 2);
                        assertThat(sweep(call, 1)).as("overflows of %s", call).isPositive();
                    }
                    System.out.println("all healed");
                } catch (Throwable failure) {
                    failure.printStackTrace();
                }
                System.exit(0);
            };
            new Thread(null, all, "deep", 256 << 10).start();
        }

        /** Gives the call more and more stack until it has enough, and returns how often it had too little. */
        private static int sweep(Call call, int step) throws Exception {
            for (int overflows = 0; ; overflows++) {
                Trial trial = new Trial(call);
                trial.framesToUnwind = overflows * step;
                trial.descend();
                try {
                    trial.checkHealed();
                } catch (Throwable failure) {
                    failure.addSuppressed(new Throwable(call + " was stopped by this", trial.thrown));
                    throw failure;
                }
                if (trial.thrown == null) {
                    return overflows;
                }
            }
        }

        Trial(Call call) throws Exception {
            this.call = call;
            ThreadPoolBuilder builder =
                    ThreadPool.builder().clock(clock).maxThreads(1).queueCapacity(2);
            switch (call) {
                case SUBMIT_STARTS_A_WORKER -> builder.minThreads(0);
                case SUBMIT_WAITS_FOR_ROOM -> builder.overflow(Overflow.WAIT);
                case SUBMIT_RUNS_ON_CALLER -> builder.overflow(Overflow.CALLER_RUNS);
                default -> {}
            }
            pool = (WorkerPool) builder.build();
            await(() -> pool.engine.census().starting() == 0);
            action = prepare();
        }

        private Runnable prepare() throws Exception {
            return switch (call) {
                case EXECUTE_WAKES_A_WORKER -> {
                    Thread worker = pool.engine.census().workers().get(0).thread();
                    await(() -> worker.getState() == Thread.State.WAITING);
                    yield () -> pool.execute(NOTHING);
                }
                case SUBMIT_STARTS_A_WORKER -> this::submit;
                case RUN_TASK_WITH_LIMITS -> {
                    TaskOptions options = TaskOptions.defaults().withQueueTimeout(Duration.ofDays(1));
                    yield () -> futures.add(pool.runTask(options, NOTHING::run));
                }
                case SUBMIT_IN_PLACE_OF_A_CANCELLED_TASK -> {
                    fill().cancel(false);
                    yield this::submit;
                }
                case SUBMIT_IS_REFUSED, SUBMIT_RUNS_ON_CALLER -> {
                    fill();
                    yield this::submit;
                }
                case SUBMIT_WAITS_FOR_ROOM -> {
                    fill();
                    Thread.currentThread().interrupt();
                    yield this::submit;
                }
                case CANCEL_QUEUED -> {
                    Future<?> queued = fill();
                    yield () -> queued.cancel(true);
                }
                case CANCEL_RUNNING -> {
                    fill();
                    yield () -> futures.get(0).cancel(true);
                }
                case ORDER_STARTS_A_LINE -> this::submitInOrder;
                case ORDER_JOINS_A_LINE, CANCEL_IN_A_LINE -> {
                    futures.add(pool.inOrder("key").runTask(hang::enter));
                    await(() -> hang.stuck() == 1);
                    submitInOrder();
                    yield call == Call.ORDER_JOINS_A_LINE
                            ? this::submitInOrder
                            : () -> futures.get(1).cancel(true);
                }
                case SCHEDULE -> this::schedule;
                case CANCEL_TIMER -> {
                    schedule();
                    yield () -> futures.get(0).cancel(true);
                }
                case RESIZE -> {
                    fill();
                    yield () -> pool.resize(3, 3);
                }
                case SHUTDOWN -> pool::shutdown;
                case SHUTDOWN_NOW -> {
                    fill();
                    yield pool::shutdownNow;
                }
                case CLOSE -> {
                    schedule();
                    yield pool::close;
                }
            };
        }

        /** Blocks the worker and fills the queue, and returns the first task in that. */
        private Future<?> fill() throws Exception {
            futures.add(pool.submit(hang::enter));
            await(() -> hang.stuck() == 1);
            submit();
            submit();
            return futures.get(1);
        }

        private void submit() {
            try {
                futures.add(pool.submit(NOTHING));
            } catch (RejectedExecutionException full) {
                // Also an orderly end of the call.
            }
        }

        private void submitInOrder() {
            futures.add(pool.inOrder("key").runTask(NOTHING::run));
        }

        private void schedule() {
            futures.add(pool.scheduler().schedule(NOTHING, 50, MILLISECONDS));
        }

        private void descend() {
            try {
                descend();
            } catch (StackOverflowError bottom) {
                // The way back up begins.
            }
            if (framesToUnwind-- == 0) {
                try {
                    action.run();
                } catch (Throwable failure) {
                    thrown = failure;
                }
            }
        }

        private void checkHealed() throws Exception {
            Thread.interrupted();
            assertThat(thrown instanceof LinkageError)
                    .as("a class was left unusable")
                    .isFalse();
            if (call == Call.CANCEL_RUNNING) {
                futures.get(0).cancel(true);
                await(() -> hang.interrupts() > 0);
            }
            hang.release();
            await(() -> futures.stream().allMatch(Future::isDone) && pool.queue.isEmpty() && pool.waiting.isEmpty());
            if (!pool.isShutdown()) {
                CountDownLatch ran = new CountDownLatch(1);
                pool.inOrder("key").execute(ran::countDown);
                await(() -> ran.getCount() == 0);
                pool.shutdown();
            }
            await(() -> pool.awaitTermination(1, MILLISECONDS));
            if (call == Call.SUBMIT_RUNS_ON_CALLER) {
                // A caller with no stack left cannot count its task's outcome.
                Invariants.checkNothingIsLeft(pool);
            } else {
                Invariants.checkTerminated(pool);
            }
        }

        private void await(Callable<Boolean> condition) throws Exception {
            for (int round = 0; !condition.call(); round++) {
                assertThat(round).as("rounds of waiting").isLessThan(50_000);
                if (round % 10 == 9) {
                    clock.advance(Duration.ofMillis(100));
                }
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
