package dev.millpond.benchmarks.cluster;

import static dev.millpond.benchmarks.cluster.Stage.NEVER;
import static dev.millpond.benchmarks.cluster.Stage.lastOf;
import static dev.millpond.benchmarks.cluster.Stage.on;

import dev.millpond.benchmarks.cluster.Requests.Request;
import dev.millpond.benchmarks.cluster.Shop.Answer;
import dev.millpond.benchmarks.load.Clients;
import dev.millpond.benchmarks.report.Figures;
import dev.millpond.testkit.DatabaseEngine;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** The drills. Every figure is what the application saw, so that it means the same for both contenders. */
final class Faults {
    private static final String FAILED = "Failed requests";
    private static final String LEAVES = "Seconds until it leaves";
    private static final String RETURNS = "Seconds until it returns";
    private static final String FOLLOWS = "Seconds from the promotion until writes reach the new primary";
    private static final String STRAYS = "Writes on the old primary after the promotion";

    private Faults() {}

    static Figures readBack(Stage stage) throws InterruptedException {
        Queue<Answer> answers = new ConcurrentLinkedQueue<>();
        try (Clients writers = new Clients(2, () -> {
            answers.add(stage.shop.count(stage.shop.write().value()));
            Thread.sleep(10);
        })) {
            Thread.sleep(3000);
        }
        int primary = stage.servers.primary().port();
        return new Figures()
                .put("Writes read back", answers.size())
                .put("Read on a replica", (double)
                        answers.stream().filter(read -> read.port() != primary).count())
                .put("Misses", (double)
                        answers.stream().filter(read -> read.value() == 0).count());
    }

    static Figures lag(Stage stage) throws SQLException, InterruptedException {
        stage.replica.pauseReplay();
        long paused = System.nanoTime();
        Thread.sleep(6000);
        double left = lastOf(on(stage.replica, stage.reads, paused), paused);
        long resumed = System.nanoTime();
        stage.replica.resumeReplay();
        long stalest = stage.reads.since(paused).mapToLong(Request::staleNanos).reduce(0, Math::max);
        return new Figures()
                .put(LEAVES + " (2 s of lag are allowed)", left)
                .put("Stalest read, s", stalest / 1e9)
                .put(RETURNS, left == NEVER ? Double.NaN : stage.awaitReturn(resumed))
                .put(FAILED, (double) stage.failed(paused));
    }

    static Figures killed(Stage stage) throws InterruptedException {
        return outage(stage, 3000, stage.replica::kill, stage.replica::start);
    }

    static Figures silent(Stage stage) throws InterruptedException {
        var link = stage.subject.linkTo(stage.replica);
        return outage(stage, 4000, link::silence, link::restore);
    }

    /** A replica has left once the reads that begin neither fail nor are slow. */
    private static Figures outage(Stage stage, long millis, Runnable begin, Runnable end) throws InterruptedException {
        long began = System.nanoTime();
        begin.run();
        Thread.sleep(millis);
        Figures figures = new Figures()
                .put(LEAVES, lastOf(stage.reads.since(began).filter(read -> read.failed() || read.isSlow()), began))
                .put("Reads that took over 0.5 s", (double)
                        stage.reads.since(began).filter(Request::isSlow).count())
                .put("Of those, still waiting at the end", (double) stage.reads
                        .since(began)
                        .filter(read -> read.isSlow() && read.isRunning())
                        .count());
        end.run();
        return figures.put(RETURNS, stage.awaitReturn(System.nanoTime())).put(FAILED, (double) stage.failed(began));
    }

    static Figures flood(Stage stage) throws InterruptedException {
        stage.servers.standbys().forEach(DatabaseEngine::kill);
        Thread.sleep(2000);
        LongAdder served = new LongAdder();
        try (Clients readers = new Clients(100, () -> {
            try {
                stage.shop.readFor(0.05);
                served.increment();
            } catch (RuntimeException failure) {
                Thread.sleep(50);
            }
        })) {
            long began = System.nanoTime();
            Thread.sleep(4000);
            return new Figures()
                    .putMillis("Writes' p99, ms", 99, stage.writes.since(began).mapToLong(Request::nanos))
                    .put("Failed writes", (double)
                            stage.writes.since(began).filter(Request::failed).count())
                    .put("Long reads served a second", served.sum() * 1e9 / (System.nanoTime() - began));
        }
    }

    static Figures drain(Stage stage) throws InterruptedException {
        long began = System.nanoTime();
        stage.subject.drain(stage.replica);
        stage.replica.restart();
        stage.subject.resume(stage.replica);
        Thread.sleep(2000);
        return new Figures()
                .put(FAILED, (double) stage.failed(began))
                .putMillis("Slowest request, ms", 100, stage.all(began).mapToLong(Request::nanos));
    }

    static Figures stuck(Stage stage) throws SQLException, InterruptedException {
        DatabaseEngine primary = stage.servers.primary();
        CompletableFuture<Long> freed = CompletableFuture.runAsync(() -> stage.shop.writeFor(60))
                .handle((nothing, failure) -> System.nanoTime());
        while (primary.query(stage.servers.vendor.countSleepers).equals("0")) {
            if (freed.isDone()) {
                throw new IllegalStateException("The call ended before the fault");
            }
            Thread.sleep(20);
        }
        long stranded = System.nanoTime();
        stage.subject.linkTo(primary).strand();
        primary.kill();
        primary.start();
        double seconds = freed.thenApply(time -> (time - stranded) / 1e9)
                .completeOnTimeout(NEVER, 35, TimeUnit.SECONDS)
                .join();
        return new Figures().put("Seconds from the crash until the holder is freed", seconds);
    }

    static Figures failover(Stage stage) throws SQLException, InterruptedException {
        long killed = System.nanoTime();
        stage.servers.primary().kill();
        DatabaseEngine successor = stage.servers.promote();
        long promoted = System.nanoTime();
        double followed = stage.awaitWriteOn(successor, promoted);
        Thread.sleep(2000);
        return new Figures()
                .put(FOLLOWS, followed)
                .put(FAILED, (double) stage.failed(killed))
                .put(STRAYS, (double)
                        on(stage.servers.primary(), stage.writes, promoted).count());
    }

    static Figures split(Stage stage) throws SQLException, InterruptedException {
        DatabaseEngine old = stage.servers.primary();
        DatabaseEngine successor = stage.servers.promote();
        long promoted = System.nanoTime();
        Thread.sleep(4000);
        double lastStray = lastOf(on(old, stage.writes, promoted), promoted);
        old.kill();
        return new Figures()
                .put(STRAYS, (double) on(old, stage.writes, promoted).count())
                .put("Seconds until the last of them", lastStray)
                .put(FOLLOWS, stage.awaitWriteOn(successor, promoted))
                .put(FAILED, (double) stage.failed(promoted));
    }
}
