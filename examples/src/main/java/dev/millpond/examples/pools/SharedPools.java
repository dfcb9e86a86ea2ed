package dev.millpond.examples.pools;

import dev.millpond.pool.LeaseSource;
import dev.millpond.pool.Pool;
import dev.millpond.pool.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The manual's samples of workloads, shedding and borrowing without a thread. */
final class SharedPools {
    private SharedPools() {}

    static List<String> workloads(Pool<Parser> parsers) throws InterruptedException {
        parsers.addWorkload(Workload.named("web").withReserve(3));
        parsers.addWorkload(Workload.named("batch").withMax(6).withTimeout(Duration.ofMinutes(5)));

        LeaseSource<Parser> batch = parsers.workload("batch");
        return batch.call(parser -> parser.parse("select 1"));
    }

    static Pool<Parser> shedding() {
        return Pool.builder(Parser::new).targetWait(Duration.ofMillis(50)).build();
    }

    static CompletableFuture<List<String>> callAsync(Pool<Parser> parsers, Executor executor) {
        return parsers.callAsync(parser -> CompletableFuture.supplyAsync(() -> parser.parse("select 1"), executor));
    }

    static CompletableFuture<List<String>> acquireAsync(Pool<Parser> parsers, Executor executor) {
        return parsers.acquireAsync(Duration.ofSeconds(2), executor).thenApply(lease -> {
            try (lease) {
                return lease.get().parse("select 1");
            }
        });
    }
}
