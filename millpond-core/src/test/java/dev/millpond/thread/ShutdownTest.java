package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import dev.millpond.testing.Hang;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class ShutdownTest extends ThreadPoolFixture {
    @Test
    void shutdownRefusesNewTasksAndRunsTheAccepted() throws Exception {
        ThreadPool pool = start(oneThread().overflow(Overflow.CALLER_RUNS).queueCapacity(1));
        occupy(pool, 1);
        Future<String> queued = pool.submit(() -> "ran");
        assertThat(pool.isShutdown()).isFalse();
        pool.shutdown();
        pool.shutdown();

        assertThat(pool.isShutdown()).isTrue();
        assertThat(pool.health()).isEqualTo(Health.DOWN);
        assertThatThrownBy(() -> pool.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("is shut down");
        assertThat(pool.awaitTermination(1, TimeUnit.MILLISECONDS)).isFalse();
        assertThat(pool.isTerminated()).isFalse();
        hang.release();
        assertThat(pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS)).isTrue();
        assertThat(pool.isTerminated()).isTrue();
        assertThat(queued.get()).isEqualTo("ran");
        assertThat(hang.interrupts()).isZero();
    }

    @Test
    void aPoolThatIsShutDownStillGrowsForBlockedTasks() throws Exception {
        ThreadPool pool = start(builder().maxThreads(20));
        CountDownLatch all = new CountDownLatch(20);
        for (int i = 0; i < 20; i++) {
            pool.runTask(() -> {
                all.countDown();
                await(all);
            });
        }
        pool.close();

        assertThat(pool.stats().completed()).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shutdownNowHandsBackWorkAndSettlesItsFutures(boolean decorated) throws Exception {
        ThreadPool pool = start(decorated ? oneThread().decorator(task -> task) : oneThread());
        Sleeper running = new Sleeper();
        pool.runTask(running);
        await(running.started);
        List<String> work = new ArrayList<>();
        Runnable given = () -> work.add("executed");
        pool.execute(given);
        pool.submit(() -> work.add("cancelled")).cancel(false);
        List<Future<?>> futures = List.of(pool.submit(() -> work.add("submitted")), pool.runTask(() -> {
            throw new IOException("handed back");
        }));

        List<Runnable> unstarted = pool.shutdownNow();

        await(running.interrupted);
        assertThat(futures).allMatch(Future::isCancelled);
        assertThat(unstarted).hasSize(3).first().isSameAs(given);
        unstarted.get(0).run();
        unstarted.get(1).run();
        assertThat(work).containsExactly("executed", "submitted");
        assertThatThrownBy(unstarted.get(2)::run).hasRootCauseMessage("handed back");
        assertThat(pool.shutdownNow()).isEmpty();
        assertThat(pool.stats().cancelled()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void closeLeavesNoThreadAndTellsListenersOnce(int minThreads) {
        ThreadPool pool = start(builder().minThreads(minThreads));
        pool.close();
        pool.close();

        assertThat(pool.isTerminated()).isTrue();
        assertThat(heard.closes).hasValue(1);
        assertThat(liveThreads()).isEmpty();
    }

    @Test
    void anInterruptedCloseStopsTheTasksWaitsForThemAndKeepsTheInterrupt() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        Future<?> queued = pool.submit(() -> {});
        FutureTask<String> foreign = new FutureTask<>(() -> "never");
        pool.execute(foreign);
        Background<Boolean> closer = inBackground(() -> {
                    pool.close();
                    return Thread.interrupted() && pool.isTerminated();
                })
                .blocked();

        closer.thread().interrupt();
        until(() -> hang.interrupts() == 1 && queued.isCancelled() && foreign.isCancelled());
        assertThat(closer.result()).isNotDone();
        hang.release();
        assertThat(get(closer.result())).isTrue();
    }

    @Test
    void aTaskMayCloseItsOwnPool() throws Exception {
        ThreadPool pool = start(builder());
        get(pool.runTask(pool::close));

        assertThat(pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void terminationWaitsForATaskThatRunsOnItsCaller() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(0).overflow(Overflow.CALLER_RUNS));
        Sleeper onWorker = new Sleeper();
        Future<?> first = pool.runTask(onWorker);
        await(onWorker.started);
        Background<?> caller = inBackground(() -> get(pool.runTask(() -> {
            hang.enter();
            pool.close();
            throw new IOException();
        })));
        until(() -> hang.stuck() == 1);
        first.cancel(true);
        pool.shutdown();
        until(() -> pool.stats().threads() == 0);

        assertThat(pool.awaitTermination(200, TimeUnit.MILLISECONDS)).isFalse();
        hang.release();
        assertThat(failureOf(caller.result())).hasCauseInstanceOf(IOException.class);
        pool.close();
        assertThat(heard.failures).hasSize(1);
    }

    @Test
    void aCallbackOfAHandedBackTaskMayWaitForTermination() {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        CompletableFuture<Boolean> terminated = pool.submit(() -> 1).handle((result, failure) -> {
            hang.release();
            pool.close();
            return pool.isTerminated();
        });
        pool.shutdownNow();

        assertThat(terminated).isCompletedWithValue(true);
    }

    @Test
    void aPoolKnowsItsOwnThreadsWhateverTheirNames() throws Exception {
        ThreadPool pool =
                start(oneThread().threadFactory(Thread::new).queueCapacity(0).overflow(Overflow.CALLER_RUNS));
        ThreadPool namesake = start(builder());

        assertThat(get(pool.submit(pool::ownsCurrentThread))).isTrue();
        assertThat(get(namesake.submit(pool::ownsCurrentThread))).isFalse();
        occupy(pool, 1);
        assertThat(get(pool.submit(pool::ownsCurrentThread)))
                .as("on the caller")
                .isTrue();
        assertThat(pool.ownsCurrentThread()).isFalse();
    }

    @Test
    void awaitIdleWaitsForWorkThatMovesBetweenPools() throws Exception {
        ThreadPool first = start(builder());
        ThreadPool second = start(builder());
        Hang handedOn = new Hang();
        second.execute(() -> {
            hang.enter();
            first.execute(handedOn::enter);
        });
        until(() -> hang.stuck() == 1);
        Background<Boolean> idle = inBackground(() -> ThreadPool.awaitIdle(List.of(first, second), Duration.ofHours(1)))
                .blocked();
        hang.release();
        until(() -> handedOn.stuck() == 1);

        assertThat(ThreadPool.awaitIdle(List.of(first, second), Duration.ofMillis(50)))
                .isFalse();
        assertThat(idle.result()).isNotDone();
        handedOn.release();
        assertThat(get(idle.result())).isTrue();
    }

    @Test
    void awaitIdleWaitsForATaskWhoseWorkerIsStillStarting() throws Exception {
        ThreadPool pool = start(builder().minThreads(0).queueCapacity(0).threadFactory(life -> {
            hang.enter();
            return new Thread(life);
        }));
        Future<?> task = pool.submit(() -> {});

        assertThat(ThreadPool.awaitIdle(List.of(pool), Duration.ofMillis(50))).isFalse();
        hang.release();
        assertThat(ThreadPool.awaitIdle(List.of(pool), Duration.ofSeconds(30))).isTrue();
        assertThat(task).isDone();
    }

    @Test
    void awaitTerminationAnswersAnInterrupt() {
        ThreadPool pool = start(builder());
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> pool.awaitTermination(1, TimeUnit.DAYS)).isInstanceOf(InterruptedException.class);
    }
}
