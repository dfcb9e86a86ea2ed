package dev.millpond.benchmarks.async;

import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.pool.PoolBuilder;
import reactor.pool.PooledRef;

/** The ways to wait for a plain object without a thread. Each waiter has one callback, and returns its object at once. */
enum Subject {
    ACQUIRE_ASYNC("Millpond, `acquireAsync`"),
    CALL_ASYNC("Millpond, `callAsync`"),
    REACTOR("reactor-pool");

    static final int RESOURCES = 16;

    final String title;

    Subject(String title) {
        this.title = title;
    }

    /** How a wait ends: with null once the waiter has been served, or else with its failure. */
    interface Outcome {
        void accept(@Nullable Throwable failure);
    }

    /** A pool. {@code take} blocks for a resource, and returns what gives it back. */
    record Opened(Callable<Runnable> take, Consumer<Outcome> enqueue, Runnable close) {
        /** Takes every resource, and returns what gives them back. */
        Runnable takeAll() throws Exception {
            List<Runnable> held = new ArrayList<>();
            while (held.size() < RESOURCES) {
                held.add(take.call());
            }
            return () -> held.forEach(Runnable::run);
        }
    }

    Opened open(Duration timeout) {
        return this == REACTOR ? reactor(timeout) : millpond(timeout);
    }

    static boolean isTimeout(@Nullable Throwable failure) {
        return failure instanceof PoolTimeoutException || failure instanceof TimeoutException;
    }

    private Opened millpond(Duration timeout) {
        Pool<Object> pool = Pool.builder(Object::new)
                .maxSize(RESOURCES)
                .acquireTimeout(timeout)
                .build();
        Consumer<Outcome> acquire = outcome -> {
            var unused = pool.acquireAsync().whenComplete((lease, failure) -> {
                if (failure == null) {
                    lease.close();
                }
                outcome.accept(failure);
            });
        };
        Consumer<Outcome> call = outcome -> {
            var unused = pool.<Object>callAsync(CompletableFuture::completedFuture)
                    .whenComplete((result, failure) -> outcome.accept(failure));
        };
        return new Opened(() -> pool.acquire()::close, this == ACQUIRE_ASYNC ? acquire : call, pool::close);
    }

    private static Opened reactor(Duration timeout) {
        var pool = PoolBuilder.from(Mono.fromSupplier(Object::new))
                .sizeBetween(0, RESOURCES)
                .buildPool();
        return new Opened(
                () -> {
                    PooledRef<Object> held =
                            Objects.requireNonNull(pool.acquire(timeout).block());
                    return () -> held.release().subscribe();
                },
                outcome -> pool.acquire(timeout)
                        .subscribe(
                                held -> {
                                    held.release().subscribe();
                                    outcome.accept(null);
                                },
                                outcome::accept),
                pool::dispose);
    }
}
