package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class ClosingTest extends PoolFixture {
    private Future<Boolean> closing() {
        Future<Boolean> interrupted = inThread("closer", () -> {
            Thread.currentThread().interrupt();
            pool.close(seconds(60));
            return Thread.interrupted();
        });
        await(() -> pool.health() == Health.DOWN);
        return interrupted;
    }

    private List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(thread -> thread.startsWith("millpond-" + name + "-"))
                .toList();
    }

    @Test
    void waitersFailAtOnceAndCloseReturnsWhenTheLastHolderIsBack() throws Exception {
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Widget widget = lease.get();
        Future<Lease<Widget>> waiter = waiter();

        Future<Boolean> closed = closing();

        assertThat(failure(waiter)).isInstanceOf(PoolClosedException.class);
        assertThatThrownBy(pool::acquire).isInstanceOf(PoolClosedException.class);
        assertThatThrownBy(pool::tryAcquire).isInstanceOf(PoolClosedException.class);
        clock.advance(seconds(59));
        assertThat(lease.get().isDestroyed()).isFalse();
        lease.close();
        assertThat(result(closed)).as("the closer's interrupt is kept").isTrue();
        assertThat(widget.resets).hasValue(1);
        assertThat(widget.destructions).hasValue(1);
        assertThat(widget.aborted).isFalse();
        assertThat(factory.attempts).hasValue(1);
        assertThat(threads()).isEmpty();
    }

    @Test
    void afterTheGracePeriodAHoldersResourceIsAbortedAndDestroyed() throws Exception {
        start(builder(1, 1));
        Lease<Widget> lease = pool.acquire();
        Widget widget = lease.get();
        Future<Boolean> closed = closing();

        clock.advance(seconds(60));

        result(closed);
        lease.close();
        assertThat(widget.aborted).isTrue();
        assertThat(widget.destructions).hasValue(1);
        assertThat(log.lines()).singleElement().asString().contains("still held");
    }

    @Test
    void aStuckThreadIsLoggedAndWhatItCreatesLaterIsDestroyed() {
        factory.onCreate = widget -> hang.enter();
        pool = builder(1, 1).build();
        await(() -> hang.stuck() == 1);

        pool.close();

        assertThat(log.lines()).anyMatch(line -> line.contains("stuck"));
        hang.release();
        await(() ->
                factory.made.size() == 1 && factory.open.get() == 0 && threads().isEmpty());
    }

    @Test
    void aListenerMayCloseItsOwnPool() throws Exception {
        CompletableFuture<Pool<Widget>> built = new CompletableFuture<>();
        CompletableFuture<String> closed = new CompletableFuture<>();
        pool = builder(1, 1)
                .listener(new PoolListener() {
                    @Override
                    public void onCreate(String pool, Duration took) {
                        built.join().close();
                    }

                    @Override
                    public void onClose(String pool) {
                        closed.complete(pool);
                    }
                })
                .build();
        built.complete(pool);

        assertThat(result(closed)).isEqualTo(name);
        assertThat(factory.open).hasValue(0);
    }

    @Test
    void poolThreadsUseTheBuildersClassLoaderAndNothingKeepsItAfterClose() throws Exception {
        try (Pool<Object> other = Pool.builder(Object::new).build()) {
            WeakReference<ClassLoader> loader = result(inThread("application", ClosingTest::useAPoolFromItsOwnLoader));

            await(() -> {
                System.gc();
                return loader.refersTo(null);
            });
        }
    }

    private static WeakReference<ClassLoader> useAPoolFromItsOwnLoader() throws Exception {
        ClassLoader loader = new URLClassLoader(new URL[0]);
        Thread.currentThread().setContextClassLoader(loader);
        InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();
        tenant.set("a");
        record Seen(ClassLoader loader, String tenant) {}
        try (Pool<Seen> seen = Pool.builder(
                        () -> new Seen(Thread.currentThread().getContextClassLoader(), tenant.get()))
                .build()) {
            assertThat(seen.<Seen, RuntimeException>call(value -> value)).isEqualTo(new Seen(loader, null));
        }
        return new WeakReference<>(loader);
    }

    @Test
    void aListenerAddedAfterCloseStillHearsOfIt() {
        start(builder(0, 1));
        pool.close();
        CompletableFuture<String> closed = new CompletableFuture<>();

        pool.addListener(new PoolListener() {
            @Override
            public void onClose(String pool) {
                closed.complete(pool);
            }
        });

        assertThat(closed).isCompletedWithValue(name);
    }
}
