package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvocationTest extends ThreadPoolFixture {
    private final IOException failure = new IOException("no");
    private final Callable<String> failing = () -> {
        throw failure;
    };
    private final Sleeper sleeper = new Sleeper();

    @Test
    void invokeAllReturnsSettledFuturesInOrder() throws Exception {
        ThreadPool pool = start(builder());
        List<Future<String>> futures = pool.invokeAll(List.of(() -> "a", failing, () -> "c"));

        assertThat(futures).hasSize(3).allMatch(Future::isDone);
        assertThat(futures.get(0).get()).isEqualTo("a");
        assertThat(failureOf(futures.get(1))).isSameAs(failure);
        assertThat(futures.get(2).get()).isEqualTo("c");
        assertThat(pool.invokeAll(List.<Callable<String>>of())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE, 0, 20})
    void invokeAllCancelsWhatItsTimeoutLeavesUndone(long millis) throws Exception {
        ThreadPool pool = start(oneThread());
        List<Future<String>> futures = pool.invokeAll(List.of(sleeper, new Sleeper()), millis, TimeUnit.MILLISECONDS);

        assertThat(futures).hasSize(2).allMatch(Future::isCancelled);
        assertThat(get(pool.submit(() -> "free"))).isEqualTo("free");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptedInvocationCancelsItsTasks(boolean any) throws Exception {
        ThreadPool pool = start(builder());
        Background<Object> call =
                inBackground(() -> any ? pool.invokeAny(List.of(sleeper)) : pool.invokeAll(List.of(sleeper)));
        await(sleeper.started);
        call.thread().interrupt();

        assertThat(failureOf(call.result())).isInstanceOf(InterruptedException.class);
        await(sleeper.interrupted);
    }

    @Test
    void aRefusalMidwayCancelsTheTasksBeforeIt() throws Exception {
        ThreadPool pool = start(oneThread().queueCapacity(1));
        occupy(pool, 1);

        assertThatThrownBy(() -> pool.invokeAll(List.of(sleeper, sleeper)))
                .isInstanceOf(RejectedExecutionException.class);
        hang.release();
        pool.close();
        assertThat(sleeper.started.getCount()).isOne();
    }

    @Test
    void invokeAnyGivesTheFirstSuccessAndCancelsTheRest() throws Exception {
        Callable<String> winner = () -> {
            await(sleeper.started);
            return "won";
        };

        assertThat(start(builder()).invokeAny(List.of(failing, sleeper, winner)))
                .isEqualTo("won");
        await(sleeper.interrupted);
    }

    @Test
    void invokeAnyFailsWhenAllFailOrTimeRunsOut() throws Exception {
        ThreadPool pool = start(oneThread());

        assertThatThrownBy(() -> pool.invokeAny(List.of(failing, failing)))
                .isInstanceOf(ExecutionException.class)
                .hasCause(failure);
        assertThatThrownBy(() -> pool.invokeAny(List.of(sleeper), 10, TimeUnit.MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
        assertThat(pool.<String>invokeAny(List.of(() -> "free"), 1, TimeUnit.MINUTES))
                .isEqualTo("free");
    }

    @Test
    void badArgumentsStartNothing() {
        ThreadPool pool = start(builder());
        List<Callable<String>> withNull = Arrays.asList(sleeper, null);

        assertThatNullPointerException().isThrownBy(() -> pool.invokeAll(null));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAny(null));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAll(withNull));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAny(withNull));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAll(List.of(sleeper), 1, null));
        assertThatIllegalArgumentException().isThrownBy(() -> pool.invokeAny(List.<Callable<String>>of()));
        pool.close();
        assertThat(sleeper.started.getCount()).isOne();
    }

    @Test
    void shutdownNowEndsInvocationsThatWaitForQueuedTasks() throws Exception {
        ThreadPool pool = start(oneThread());
        occupy(pool, 1);
        Background<List<Future<String>>> all = inBackground(() -> pool.invokeAll(List.of(sleeper)));
        Background<String> any = inBackground(() -> pool.invokeAny(List.of(sleeper)));
        until(() -> pool.stats().queued() == 2);

        assertThat(pool.shutdownNow()).hasSize(2);
        assertThat(get(all.result())).singleElement().matches(Future::isCancelled);
        assertThat(failureOf(any.result())).isInstanceOf(ExecutionException.class);
    }
}
