package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.testing.Hang;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class CancellationTest extends ThreadPoolFixture {
    @Test
    void aTaskCancelledInTheQueueNeverRunsAndFreesItsPlace() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(1));
        occupy(pool, 1);
        Sleeper never = new Sleeper();
        Future<?> future = pool.runTask(never);

        assertThat(future.cancel(true)).isTrue();
        assertThat(future.cancel(true)).as("a second time").isFalse();
        assertThat(future.isCancelled()).isTrue();
        assertThatThrownBy(future::get).isInstanceOf(CancellationException.class);
        Future<String> next = pool.submit(() -> "next");
        hang.release();
        assertThat(get(next)).isEqualTo("next");
        pool.close();
        assertThat(never.started.getCount()).isOne();
        assertThat(hang.interrupts()).isZero();
        assertThat(pool.stats()).extracting("completed", "cancelled").containsExactly(2L, 1L);
    }

    @Test
    void cancellingInterruptsARunningTaskAndIsNoFailure() throws Exception {
        ThreadPool pool = start(oneThread());
        Sleeper sleeper = new Sleeper();
        Future<?> future = pool.runTask(sleeper);
        await(sleeper.started);

        assertThat(future.cancel(true)).isTrue();
        await(sleeper.interrupted);
        pool.close();
        assertThat(pool.stats()).extracting("cancelled", "failed").containsExactly(1L, 0L);
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void cancellingWithoutInterruptLetsTheTaskFinish() {
        ThreadPool pool = start(oneThread());
        Future<?> future = pool.submit(hang::enter);
        until(() -> hang.stuck() == 1);

        assertThat(future.cancel(false)).isTrue();
        assertThat(future.isDone()).isTrue();
        hang.release();
        pool.close();
        assertThat(hang.interrupts()).isZero();
        assertThat(future.isCancelled()).isTrue();
    }

    @Test
    void aFinishedTaskCannotBeCancelled() throws Exception {
        Future<Integer> future = start(oneThread()).submit(() -> 1);
        get(future);

        assertThat(future.cancel(true)).isFalse();
        assertThat(future.get()).isOne();
    }

    @Test
    void aFutureCompletedByItsHolderKeepsItsTaskFromStarting() {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        Sleeper never = new Sleeper();
        pool.submit(never).complete("instead");
        hang.release();
        pool.close();

        assertThat(never.started.getCount()).isOne();
        assertThat(pool.stats().cancelled()).isOne();
    }

    @Test
    void aSlowInterruptOfACancellationNeverReachesTheNextTask() throws Exception {
        Hang interrupter = new Hang();
        ThreadPool pool = start(oneThread().threadFactory(job -> new Thread(job) {
            @Override
            public void interrupt() {
                interrupter.enter();
                super.interrupt();
            }
        }));
        AtomicReference<Thread> worker = new AtomicReference<>();
        Future<?> first = pool.submit(() -> {
            worker.set(Thread.currentThread());
            hang.enter();
        });
        until(() -> hang.stuck() == 1);
        Background<Boolean> cancel = inBackground(() -> first.cancel(true));
        until(() -> interrupter.stuck() == 1);
        AtomicBoolean nextStarted = new AtomicBoolean();
        Future<Boolean> next = pool.submit(() -> {
            nextStarted.set(true);
            return get(cancel.result()) && Thread.interrupted();
        });

        hang.release();
        until(() -> nextStarted.get() || worker.get().getState() == Thread.State.BLOCKED);
        interrupter.release();

        assertThat(get(next)).isFalse();
    }
}
