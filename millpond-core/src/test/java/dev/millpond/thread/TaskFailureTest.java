package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.testing.Hang;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class TaskFailureTest extends ThreadPoolFixture {
    private final AtomicBoolean refuseThreads = new AtomicBoolean();
    private final AtomicInteger refusals = new AtomicInteger();
    private final ThreadFactory unreliable = job -> new Thread(job) {
        @Override
        public synchronized void start() {
            if (refuseThreads.get()) {
                refusals.incrementAndGet();
                throw new OutOfMemoryError("unable to create native thread");
            }
            super.start();
        }
    };

    private static void crash() {
        throw new StackOverflowError("too deep");
    }

    @Test
    void anExceptionThatNobodyReadsIsCountedAndReportedOnce() throws Exception {
        ThreadPool pool = start(oneThread());
        RuntimeException failure = new IllegalStateException("broken");
        Runnable failing = () -> {
            throw failure;
        };
        pool.execute(failing);
        pool.execute(new FutureTask<>(failing, null));
        pool.submit(failing);
        pool.runTask(TaskOptions.named("import"), failing::run);

        assertThat(get(pool.submit(() -> Thread.currentThread().getName()))).isEqualTo(name + "-1");
        pool.close();
        assertThat(pool.stats()).extracting("failed", "completed", "crashes").containsExactly(4L, 1L, 0L);
        assertThat(heard.failures).containsExactly(failure, failure, failure, failure);
        assertThat(heard.failedTasks)
                .startsWith("a lambda in " + getClass().getName())
                .endsWith("import");
        assertThat(log.records()).extracting(LogRecord::getThrown).containsExactly(failure, failure, failure, failure);
    }

    @Test
    void aFutureFailsWithTheVeryExceptionOfItsTask() {
        ThreadPool pool = start(builder());
        for (Exception thrown : List.of(
                new IOException(),
                new InterruptedException(),
                new CancellationException(),
                new CompletionException(new IOException()))) {
            Future<?> future = pool.runTask(() -> {
                throw thrown;
            });

            assertThat(failureOf(future)).isSameAs(thrown);
            assertThat(future.isCancelled()).isFalse();
        }
    }

    @Test
    void anErrorFailsItsFutureAndItsWorkerIsReplaced() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        Future<?> crashing = pool.runTask(TaskFailureTest::crash);
        pool.execute(TaskFailureTest::crash);
        Future<String> queued = pool.submit(() -> Thread.currentThread().getName());
        hang.release();

        assertThat(failureOf(crashing)).isInstanceOf(StackOverflowError.class);
        assertThat(get(queued)).isEqualTo(name + "-3");
        assertThat(pool.stats()).extracting("threads", "crashes", "failed").containsExactly(1, 2L, 2L);
        pool.close();
        assertThat(heard.crashedThreads).containsExactly(name + "-1", name + "-2");
        assertThat(heard.failures).isEmpty();
        assertThat(log.lines()).hasSize(2);
    }

    @Test
    void aCrashDuringShutdownStrandsNothing() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        pool.execute(TaskFailureTest::crash);
        Future<String> queued = pool.submit(() -> "ran");
        pool.shutdown();
        hang.release();

        assertThat(get(queued)).isEqualTo("ran");
    }

    @Test
    void aCrashedWorkerCarriesOnIfNoOtherThreadIsToBeHad() throws Exception {
        ThreadPool pool = start(oneThread().threadFactory(unreliable));
        refuseThreads.set(true);
        pool.execute(TaskFailureTest::crash);

        assertThat(get(pool.submit(() -> "ran"))).isEqualTo("ran");
        assertThat(pool.stats()).extracting("threads", "crashes").containsExactly(1, 1L);
    }

    @Test
    void tasksOutliveATimeInWhichNoThreadStartsEvenThroughAShutdown() throws Exception {
        refuseThreads.set(true);
        ThreadPool pool = start(builder().minThreads(0).threadFactory(unreliable));
        Future<String> future = pool.submit(() -> "ran");
        until(() -> refusals.get() >= 2);
        assertThat(pool.health()).isEqualTo(Health.DOWN);
        pool.shutdown();
        assertThat(pool.isTerminated()).isFalse();

        refuseThreads.set(false);
        assertThat(get(future)).isEqualTo("ran");
        pool.close();
        assertThat(log.lines()).hasSize(2).first().asString().contains("cannot start a worker");
    }

    @Test
    void theWorkersThatExistServeWhileTheFactoryFailsOrHangs() throws Exception {
        Hang factory = new Hang();
        AtomicInteger calls = new AtomicInteger();
        ThreadPool pool = start(builder().threadFactory(job -> {
            if (calls.incrementAndGet() == 1) {
                return new Thread(job);
            }
            factory.enter();
            return null;
        }));
        occupy(pool, 1);
        Future<String> queued = pool.submit(() -> "ran");
        until(() -> factory.stuck() > 0);
        hang.release();
        assertThat(get(queued)).isEqualTo("ran");

        factory.release();
        until(() -> !log.lines().isEmpty());
        assertThat(get(pool.submit(() -> "ran"))).isEqualTo("ran");
    }

    @Test
    void aPoolThatCannotStartItsMinimumIsNotBuiltAndLeavesNoThread() {
        AtomicInteger calls = new AtomicInteger();
        ThreadPoolBuilder builder = builder()
                .minThreads(3)
                .threadFactory(job -> calls.incrementAndGet() < 3 ? new Thread(job, name + "-own") : null);

        assertThatThrownBy(builder::build)
                .isInstanceOf(IllegalStateException.class)
                .hasRootCauseMessage("the thread factory returned null");
        until(() -> liveThreads().isEmpty());
    }

    @Test
    void aListenerThatHangsHoldsUpNoTask() throws Exception {
        ThreadPool pool = start(oneThread().listener(new PoolListener() {
            @Override
            public void onThreadCrash(String pool, String thread, Throwable error) {
                hang.enter();
            }
        }));
        pool.execute(TaskFailureTest::crash);
        until(() -> hang.stuck() == 1);

        assertThat(get(pool.submit(() -> "ran"))).isEqualTo("ran");
    }
}
