package dev.millpond.thread;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class SchedulerTest extends ThreadPoolFixture {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final TaskOptions CONTINUING = TaskOptions.named("poll").continuingAfterFailure();

    private final AtomicInteger runs = new AtomicInteger();
    private final List<String> order = new CopyOnWriteArrayList<>();
    private ThreadPool pool;

    private Scheduler scheduler(ThreadPoolBuilder builder) {
        pool = start(builder.clock(clock));
        return pool.scheduler();
    }

    private void pass(Duration time) throws InterruptedException {
        clock.advance(time);
        settle(pool);
    }

    private void count() {
        runs.incrementAndGet();
    }

    private void countAndFail() {
        count();
        throw new IllegalStateException("run " + runs);
    }

    private Runnable noting(String name) {
        return () -> order.add(name);
    }

    @Test
    void aDelayedTaskRunsOnAWorkerWhenItIsDueAndNoSooner() throws Exception {
        Scheduler timer = scheduler(builder());
        ScheduledFuture<String> future =
                timer.schedule(() -> Thread.currentThread().getName(), 1, HOURS);

        pass(Duration.ofHours(1).minusNanos(1));
        assertThat(future.isDone()).isFalse();
        assertThat(future.getDelay(NANOSECONDS)).isOne();
        assertThatThrownBy(() -> future.get(0, SECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(timer.timers()).isOne();

        clock.advance(Duration.ofNanos(1));
        assertThat(get(future)).startsWith(name + "-");
        assertThat(future.cancel(true)).isFalse();
        assertThat(timer.timers()).isZero();
        assertThat(pool.stats().completed()).isOne();
    }

    @Test
    void onTheSystemsClockAThreadHandsTimersOverAndEndsWithThePool() throws Exception {
        ThreadPool real = start(builder().minThreads(0));
        real.scheduler().schedule(this::count, 1, DAYS);
        until(() ->
                liveThreads().stream().anyMatch(thread -> thread.getName().endsWith("-timer") && !thread.isDaemon()));

        long before = System.nanoTime();
        long ranAt = get(real.scheduler().schedule(System::nanoTime, 3, MILLISECONDS));
        assertThat(ranAt - before).isGreaterThanOrEqualTo(3_000_000);
        real.scheduler().scheduleAtFixedRate(this::count, 0, 1, MILLISECONDS);
        until(() -> runs.get() >= 20);

        real.close();
        assertThat(liveThreads()).isEmpty();
    }

    @Test
    void tasksRunInTheOrderOfTheirTimesAndEqualTimesKeepTheirOrder() throws Exception {
        Scheduler timer = scheduler(oneThread());
        ScheduledFuture<?> last = timer.schedule(noting("d"), 20, MINUTES);
        ScheduledFuture<?> first = timer.schedule(noting("a"), 1, SECONDS);
        ScheduledFuture<?> second = timer.schedule(noting("b"), 1, SECONDS);
        timer.schedule(noting("c"), 1, SECONDS);
        assertThat(first.compareTo(second)).isNegative();
        assertThat(last.compareTo(second)).isPositive();

        pass(Duration.ofDays(1));
        assertThat(order).containsExactly("a", "b", "c", "d");
    }

    @Test
    void theLongestDelayDoesNotHideAnOverdueTaskInAPoolWithNoWorker() throws Exception {
        Scheduler timer = scheduler(builder().minThreads(0));
        ScheduledFuture<?> never = timer.schedule(noting("never"), Long.MAX_VALUE, DAYS);
        timer.scheduleWithFixedDelay(noting("once"), 1, Long.MAX_VALUE, NANOSECONDS);
        get(timer.schedule(noting("overdue"), Long.MIN_VALUE, DAYS));

        pass(Duration.ofDays(3650));
        assertThat(order).containsExactly("overdue", "once");
        assertThat(never.getDelay(DAYS)).isGreaterThan(50 * 365);
    }

    @Test
    void aPeriodicTaskThatFailsIsReportedAndEnds() throws Exception {
        ScheduledFuture<?> future = scheduler(builder()).scheduleAtFixedRate(this::countAndFail, 1, 1, SECONDS);
        pass(Duration.ofSeconds(5));

        assertThat(failureOf(future)).hasMessage("run 1");
        assertThat(runs).hasValue(1);
        assertThat(pool.stats().failed()).isOne();
        until(() -> heard.failures.size() == 1 && log.lines().size() == 2);
        assertThat(log.lines().get(1)).contains("will not run again", "continuingAfterFailure()");
    }

    @Test
    void withTheOptionItContinuesAfterAnExceptionAndAfterACrash() throws Exception {
        ScheduledFuture<?> future = scheduler(oneThread()).scheduleAtFixedRate(CONTINUING, SECOND, SECOND, () -> {
            if (runs.get() == 1) {
                count();
                throw new AssertionError();
            }
            countAndFail();
        });
        pass(Duration.ofSeconds(4));

        assertThat(runs).hasValue(4);
        assertThat(future.isDone()).isFalse();
        assertThat(pool.stats().failed()).isEqualTo(4);
        until(() -> heard.failedTasks.equals(List.of("poll", "poll", "poll")) && heard.crashedThreads.size() == 1);
    }

    @Test
    void aFixedRateMakesUpForEveryMissedPeriod() throws Exception {
        scheduler(builder()).scheduleAtFixedRate(this::count, 1, 1, SECONDS);
        pass(Duration.ofMillis(100_500));
        assertThat(runs).hasValue(100);
    }

    @Test
    void withTheOptionOneRunMakesUpForThemAndTheOldTimesStay() throws Exception {
        ScheduledFuture<?> future = scheduler(builder())
                .scheduleAtFixedRate(TaskOptions.defaults().skippingMissedRuns(), SECOND, SECOND, this::count);
        pass(Duration.ofMillis(100_300));

        assertThat(runs).hasValue(1);
        assertThat(future.getDelay(MILLISECONDS)).isEqualTo(700);
    }

    @Test
    void aFixedDelayCountsFromTheEndOfARun() throws Exception {
        ScheduledFuture<?> future =
                scheduler(builder()).scheduleWithFixedDelay(() -> clock.jump(Duration.ofSeconds(7)), 1, 5, SECONDS);
        pass(SECOND);
        assertThat(future.getDelay(SECONDS)).isEqualTo(5);
    }

    @Test
    void aBlockedTaskDelaysNoOtherAndDoesNotOverlapItself() throws Exception {
        Scheduler timer = scheduler(builder());
        timer.scheduleAtFixedRate(hang::enter, 0, 1, SECONDS);
        until(() -> hang.stuck() == 1);
        timer.scheduleAtFixedRate(this::count, 1, 1, SECONDS);

        for (int second = 1; second <= 30; second++) {
            clock.advance(SECOND);
            int expected = second;
            until(() -> runs.get() == expected);
        }
        assertThat(hang.stuck()).isOne();
    }

    @Test
    void aRunThatTimesOutIsNotOverlappedByTheNext() throws Exception {
        scheduler(builder().minThreads(3))
                .scheduleAtFixedRate(CONTINUING.withRunTimeout(SECOND), Duration.ZERO, SECOND, () -> {
                    count();
                    hang.enter();
                });
        until(() -> hang.stuck() == 1);
        clock.advance(SECOND);
        until(() -> hang.interrupts() == 1);
        clock.advance(SECOND);
        get(pool.scheduler().schedule(() -> {}, 0, SECONDS));
        assertThat(runs).hasValue(1);

        hang.release();
        until(() -> runs.get() == 3);
        assertThat(pool.stats().timedOut()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"REFUSE", "WAIT", "CALLER_RUNS"})
    void aTaskThatFallsDueInAFullPoolWaitsForAWorkerAndNeverExpires(Overflow overflow) throws Exception {
        Scheduler timer =
                scheduler(oneThread().queueCapacity(0).queueTimeout(SECOND).overflow(overflow));
        occupy(pool, 1);
        ScheduledFuture<String> future =
                timer.schedule(() -> Thread.currentThread().getName(), 1, SECONDS);
        clock.advance(SECOND);
        clock.advance(Duration.ofSeconds(10));
        assertThat(future.isDone()).isFalse();
        assertThat(pool.stats().queued()).isOne();

        hang.release();
        assertThat(get(future)).isEqualTo(name + "-1");
    }

    @Test
    void aCancelledTimerAndItsTaskAreFreedAtOnce() {
        Scheduler timer = scheduler(builder());
        ScheduledFuture<?> kept = timer.schedule(this::count, 1, HOURS);
        Runnable task = noting("never");
        ScheduledFuture<?> dropped = timer.schedule(task, 1, HOURS);
        timer.schedule(this::count, 1, HOURS);
        WeakReference<Object> weakTask = new WeakReference<>(task);
        WeakReference<Object> weakTimer = new WeakReference<>(dropped);

        assertThat(kept.cancel(false) && dropped.cancel(false)).isTrue();
        task = null;
        awaitCollected(weakTask);
        assertThat(dropped.isCancelled() && dropped.isDone()).isTrue();
        dropped = null;
        awaitCollected(weakTimer);
        assertThat(timer.timers()).isOne();
        assertThatThrownBy(kept::get).isInstanceOf(CancellationException.class);
    }

    @Test
    void cancellingWakesAWaiterAndFreesThePlaceOfATimerThatIsDue() throws Exception {
        Scheduler timer = scheduler(oneThread().queueCapacity(1));
        occupy(pool, 1);
        ScheduledFuture<?> future = timer.schedule(this::count, 1, SECONDS);
        Background<?> waiter = inBackground(future::get).blocked();
        clock.advance(SECOND);

        assertThat(future.cancel(true)).isTrue();
        assertThatThrownBy(() -> get(waiter.result())).isInstanceOf(CancellationException.class);
        Future<?> next = pool.submit(() -> {});
        hang.release();
        get(next);
        assertThat(runs).hasValue(0);
    }

    @Test
    void cancellingInterruptsARunOnlyIfAskedTo() throws Exception {
        Scheduler timer = scheduler(builder().minThreads(3));
        Sleeper once = new Sleeper();
        Sleeper periodic = new Sleeper();
        ScheduledFuture<?> first = timer.schedule(once, 0, SECONDS);
        ScheduledFuture<?> second = timer.scheduleAtFixedRate(CONTINUING, Duration.ZERO, SECOND, periodic);
        ScheduledFuture<?> third = timer.scheduleAtFixedRate(hang::enter, 0, 1, SECONDS);
        await(once.started);
        await(periodic.started);
        until(() -> hang.stuck() == 1);

        assertThat(List.of(first.cancel(true), second.cancel(true), third.cancel(false)))
                .containsOnly(true);
        await(once.interrupted);
        await(periodic.interrupted);
        hang.release();
        pass(Duration.ofSeconds(5));
        assertThat(List.of(first, second, third)).allMatch(Future::isCancelled);
        assertThat(hang.interrupts()).isZero();
        assertThat(pool.stats().completed()).isOne();
        assertThat(pool.stats().failed()).isZero();
    }

    @Test
    void aTimerPastTheLimitIsRefused() {
        Scheduler timer = scheduler(builder().maxTimers(2));
        ScheduledFuture<?> first = timer.schedule(this::count, 1, HOURS);
        timer.scheduleAtFixedRate(this::count, 1, 1, HOURS);

        assertThatThrownBy(() -> timer.schedule(this::count, 1, HOURS))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContainingAll(name, "maxTimers allows (2)");
        assertThat(pool.stats().refused()).isOne();
        first.cancel(false);
        timer.schedule(this::count, 1, HOURS);
    }

    @Test
    void badArgumentsAreRefused() {
        Scheduler timer = scheduler(builder());
        assertThatThrownBy(() -> timer.scheduleAtFixedRate(this::count, 0, 0, SECONDS))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("period");
        assertThatThrownBy(() -> timer.scheduleWithFixedDelay(CONTINUING, SECOND, SECOND.negated(), this::count))
                .hasMessageContaining("delay");
        assertThatThrownBy(() -> timer.schedule(CONTINUING.withQueueTimeout(SECOND), SECOND, runs::get))
                .hasMessageContaining("queueTimeout");
        assertThatThrownBy(() -> timer.schedule(CONTINUING.endless(), SECOND, runs::get))
                .hasMessageContaining("endless");
        assertThatThrownBy(() -> timer.schedule((Runnable) null, 1, SECONDS)).isInstanceOf(NullPointerException.class);
        assertThat(timer.timers()).isZero();
    }

    @Test
    void afterAShutdownDelayedTasksRunAndPeriodicOnesDoNot() throws Exception {
        Scheduler timer = scheduler(builder().minThreads(0));
        ScheduledFuture<String> delayed = timer.schedule(() -> "ran", 1, HOURS);
        ScheduledFuture<?> periodic = timer.scheduleAtFixedRate(this::count, 1, 1, SECONDS);
        timer.shutdown();

        assertThat(periodic.isCancelled()).isTrue();
        assertThatThrownBy(() -> pool.execute(this::count)).hasMessageContaining("is shut down");
        assertThatThrownBy(() -> pool.inOrder("key").execute(this::count)).hasMessageContaining("is shut down");
        assertThatThrownBy(() -> timer.schedule(this::count, 1, SECONDS)).hasMessageContaining("is shut down");
        clock.advance(Duration.ofMinutes(59));
        assertThat(timer.isTerminated()).isFalse();

        clock.advance(Duration.ofMinutes(1));
        assertThat(get(delayed)).isEqualTo("ran");
        assertThat(timer.awaitTermination(30, SECONDS)).isTrue();
        assertThat(runs).hasValue(0);
    }

    @Test
    void aPoolThatIsShutDownEndsWhenItsLastTimerIsCancelled() throws Exception {
        Scheduler timer = scheduler(builder());
        ScheduledFuture<?> delayed = timer.schedule(this::count, 1, HOURS);
        timer.shutdown();
        delayed.cancel(false);
        assertThat(timer.awaitTermination(30, SECONDS)).isTrue();
    }

    @Test
    void closingRunsWhatIsDueAndCancelsWhatIsNot() throws Exception {
        Scheduler timer = scheduler(builder());
        ScheduledFuture<?> tomorrow = timer.schedule(noting("tomorrow"), 1, DAYS);
        ScheduledFuture<?> running = timer.scheduleWithFixedDelay(hang::enter, 0, 1, SECONDS);
        until(() -> hang.stuck() == 1);
        timer.schedule(noting("due"), 1, SECONDS);
        clock.jump(SECOND);

        Background<?> closing = inBackground(Executors.callable(timer::close));
        until(tomorrow::isCancelled);
        hang.release();
        get(closing.result());
        assertThat(order).containsExactly("due");
        assertThat(running.isCancelled()).isTrue();
        assertThat(log.lines()).singleElement().asString().contains("cancelled 1 delayed task");
    }

    @Test
    void shutdownNowHandsBackTheWorkOfEveryTimer() {
        Scheduler timer = scheduler(oneThread().decorator(task -> task));
        occupy(pool, 1);
        List<Future<?>> futures = List.of(
                timer.schedule(noting("later"), 2, HOURS),
                timer.scheduleAtFixedRate(noting("periodic"), 1, 1, HOURS),
                timer.schedule(() -> order.add("due"), 1, SECONDS));
        clock.advance(SECOND);

        timer.shutdownNow().forEach(Runnable::run);
        assertThat(order).containsExactly("due", "periodic", "later");
        assertThat(futures).allMatch(Future::isCancelled);
    }

    @Test
    void cancellingTheTimersEndsAPeriodicTaskThatIsRunningButNoLaterOne() throws Exception {
        Scheduler timer = scheduler(builder());
        ScheduledFuture<?> running = timer.scheduleAtFixedRate(hang::enter, 0, 1, SECONDS);
        until(() -> hang.stuck() == 1);
        timer.cancelTimers();
        timer.scheduleAtFixedRate(this::count, 1, 1, SECONDS);
        hang.release();

        pass(Duration.ofSeconds(2));
        assertThat(running.isCancelled()).isTrue();
        assertThat(runs).hasValue(2);
    }

    @Test
    void theDecoratorTakesTheSchedulersContextToEachRun() throws Exception {
        ThreadLocal<String> context = new ThreadLocal<>();
        Scheduler timer = scheduler(builder().decorator(task -> {
            String captured = context.get();
            return () -> {
                context.set(captured);
                task.run();
            };
        }));
        context.set("request");
        timer.scheduleAtFixedRate(CONTINUING, SECOND, SECOND, () -> {
            order.add(context.get());
            if (order.size() == 1) {
                throw new IOException();
            }
        });
        context.remove();

        pass(Duration.ofSeconds(2));
        assertThat(order).containsExactly("request", "request");
        assertThat(pool.stats().failed()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTaskThatIsItselfAFutureIsSettledWhenThePoolCloses(boolean decorated) {
        Scheduler timer = scheduler(decorated ? builder().decorator(task -> task) : builder());
        FutureTask<String> delayed = new FutureTask<>(() -> "ran");
        FutureTask<String> periodic = new FutureTask<>(() -> "ran");
        FutureTask<String> failing = new FutureTask<>(this::countAndFail, "ran");
        timer.schedule(delayed, 1, DAYS);
        timer.scheduleAtFixedRate(periodic, 1, 1, DAYS);
        timer.schedule(failing, 0, DAYS);

        timer.close();
        assertThat(List.of(delayed, periodic)).allMatch(Future::isCancelled);
        assertThat(pool.stats().failed()).isOne();
    }

    @Test
    void aTaskWithNoDelayKeepsItsOrderWithSubmittedOnes() {
        Scheduler timer = scheduler(oneThread());
        for (int i = 100; i < 200; i++) {
            timer.schedule(noting(i + "a"), 0, SECONDS);
            timer.execute(noting(i + "b"));
        }
        timer.close();
        assertThat(order).hasSize(200).isSorted();
    }

    @Test
    void aShutdownCancelsAPeriodicTaskThatWaitsForAWorker() {
        Scheduler timer = scheduler(oneThread());
        occupy(pool, 1);
        ScheduledFuture<?> future = timer.scheduleAtFixedRate(this::count, 0, 1, SECONDS);
        timer.shutdown();
        assertThat(future.isCancelled()).isTrue();
        assertThat(timer.timers()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitingTimerKeepsTheJvmAliveExactlyIfWorkersDo(boolean daemons) {
        ThreadPool real = start(builder().minThreads(0).threadFactory(job -> {
            Thread thread = new Thread(job);
            thread.setDaemon(daemons);
            return thread;
        }));
        real.scheduler().schedule(this::count, 1, DAYS);
        Callable<Boolean> asWorkers = () -> liveThreads().stream()
                .filter(thread ->
                        thread.getName().endsWith("-timer") && thread.getState() == Thread.State.TIMED_WAITING)
                .anyMatch(thread -> thread.isDaemon() == daemons);

        assertThat(daemons || liveThreads().stream().anyMatch(thread -> !thread.isDaemon()))
                .isTrue();
        until(asWorkers);
    }

    @Test
    void aFutureThatThrowsAsItIsCancelledStrandsNoOther() {
        Scheduler timer = scheduler(builder());
        List<FutureTask<String>> tasks = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            tasks.add(new FutureTask<>(() -> "ran") {
                @Override
                protected void done() {
                    throw new IllegalStateException("callback");
                }
            });
            timer.schedule(tasks.get(i), 1, HOURS);
        }

        timer.close();
        assertThat(tasks).allMatch(Future::isCancelled);
        assertThat(heard.failures).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closeReportsWhatItCancelledBeforeThePoolCanTerminate(boolean shutDownBefore) {
        Scheduler timer = scheduler(builder());
        Runnable wrapped = new FutureTask<>(() -> "ran") {
            @Override
            protected void done() {
                // With no timer left, this ends a pool that nothing holds open.
                timer.close();
                order.add("terminated: " + timer.isTerminated());
            }
        };
        timer.schedule(wrapped, 1, HOURS);
        if (shutDownBefore) {
            timer.shutdown();
        }

        timer.close();
        assertThat(order).containsExactly("terminated: false");
        assertThat(log.lines()).singleElement().asString().contains("cancelled 1 delayed task");
    }
}
