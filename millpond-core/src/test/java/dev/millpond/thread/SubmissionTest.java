package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class SubmissionTest extends ThreadPoolFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyFormOfTaskGivesItsResult(boolean withTimeLimit) throws Exception {
        ThreadPool pool = start(builder().runTimeout(Duration.ofHours(withTimeLimit ? 1 : 0)));
        AtomicInteger runs = new AtomicInteger();
        Runnable count = runs::incrementAndGet;

        assertThat(get(pool.submit(() -> "called"))).isEqualTo("called");
        assertThat(get(pool.submit(count, "given"))).isEqualTo("given");
        assertThat(get(pool.submit(count))).isNull();
        assertThat(get(pool.runTask(count::run))).isNull();
        assertThat(get(pool.runTask(TaskOptions.named("count"), count::run))).isNull();
        assertThat(get(pool.callTask(TaskOptions.named("six"), () -> 6))).isEqualTo(6);
        assertThat(pool.stats().completed())
                .as("counted before the futures show it")
                .isEqualTo(6);
        pool.execute(count);
        pool.close();
        assertThat(runs).hasValue(5);

        for (Runnable nothing : List.<Runnable>of(
                () -> pool.execute(null),
                () -> pool.runTask(null),
                () -> pool.submit((Runnable) null),
                () -> pool.submit(null, "result"),
                () -> pool.submit((Callable<?>) null))) {
            assertThatNullPointerException().isThrownBy(nothing::run);
        }
    }

    @Test
    void oneWorkerRunsTasksInOrderAndIsReused() {
        ThreadPool pool = start(oneThread());
        List<Integer> order = new ArrayList<>();
        Set<String> threads = new HashSet<>();
        IntStream.range(0, 3000)
                .forEach(i -> pool.execute(() -> {
                    order.add(i);
                    threads.add(Thread.currentThread().getName());
                }));
        pool.close();

        assertThat(order).isEqualTo(IntStream.range(0, 3000).boxed().toList());
        assertThat(threads).containsExactly(name + "-1");
    }

    @Test
    void getTimesOutAndAnswersAnInterrupt() {
        Future<?> future = start(oneThread()).submit(hang::enter);

        assertThatThrownBy(() -> future.get(1, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(future::get).isInstanceOf(InterruptedException.class);
        assertThat(future.isDone()).isFalse();
    }

    @Test
    void servesCompletableFuturesAndACompletionService() throws Exception {
        ThreadPool pool = start(builder());
        CompletableFuture<String> chain = CompletableFuture.supplyAsync(() -> "on ", pool)
                .thenApplyAsync(text -> text + Thread.currentThread().getName(), pool);
        ExecutorCompletionService<Integer> service = new ExecutorCompletionService<>(pool);
        service.submit(() -> 7);

        assertThat(get(chain)).startsWith("on " + name + "-");
        assertThat(service.take().get()).isEqualTo(7);
    }

    @Test
    void servesTheJdksHttpServer() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        server.setExecutor(start(builder()));
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(Thread.currentThread().getName().getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        server.start();
        URI uri = new URI(
                "http", null, loopback.getHostAddress(), server.getAddress().getPort(), "/", null, null);
        try (InputStream reply = uri.toURL().openStream()) {
            assertThat(reply).asString(StandardCharsets.UTF_8).startsWith(name + "-");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void timesTheWaitAndTheRunOfTasks() throws Exception {
        ThreadPool pool = start(oneThread().clock(clock));
        occupy(pool, 1);
        pool.execute(() -> {});
        clock.advance(Duration.ofSeconds(4));
        assertThat(pool.stats()).extracting("threads", "active", "queued").containsExactly(1, 1, 1);
        hang.release();
        pool.close();

        SampledTimes expected = new SampledTimes(2, Duration.ofSeconds(4), Duration.ofSeconds(4));
        assertThat(pool.stats().queueWait()).isEqualTo(expected);
        assertThat(pool.stats().runTime()).isEqualTo(expected);
        assertThat(expected.mean()).isEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void samplesOfABusyPoolStandForAllItsTasks() {
        ThreadPool pool = start(oneThread().clock(clock));
        occupy(pool, 1);
        for (int i = 0; i < 50_000; i++) {
            pool.execute(() -> {});
        }
        hang.release();
        pool.close();

        assertThat(pool.stats().runTime().count()).isBetween(48_000L, 52_000L);
    }

    @Test
    void finishedAndCancelledTasksAreNotRetained() throws Exception {
        ThreadPool pool = start(oneThread());
        TaskOptions limits =
                TaskOptions.named("x").withQueueTimeout(Duration.ofHours(1)).withRunTimeout(Duration.ofHours(1));
        List<WeakReference<Object>> payloads = new ArrayList<>();
        List<Future<?>> kept = new ArrayList<>();
        pool.execute(holding(payloads));
        kept.add(pool.submit(holding(payloads)));
        kept.add(pool.runTask(limits, holding(payloads)::run));
        payloads.add(new WeakReference<>(get(pool.callTask(limits, Object::new))));
        payloads.add(new WeakReference<>(get(pool.submit(Object::new))));
        collect(payloads);

        occupy(pool, 1);
        pool.execute(() -> {});
        pool.submit(holding(payloads)).cancel(false);
        pool.runTask(limits, holding(payloads)::run).cancel(false);
        collect(payloads);

        CompletableFuture<String> overtaken = pool.submit(holding(payloads), "ran");
        overtaken.complete("instead");
        kept.add(overtaken);
        hang.release();
        collect(payloads);
        assertThat(kept).allMatch(Future::isDone);
    }

    private static Runnable holding(List<WeakReference<Object>> payloads) {
        StringBuilder payload = new StringBuilder();
        payloads.add(new WeakReference<>(payload));
        return () -> payload.append("ran");
    }

    private static void collect(List<WeakReference<Object>> payloads) {
        until(() -> {
            System.gc();
            return payloads.stream().allMatch(payload -> payload.refersTo(null));
        });
    }
}
