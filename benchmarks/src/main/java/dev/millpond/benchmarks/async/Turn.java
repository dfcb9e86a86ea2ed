package dev.millpond.benchmarks.async;

import dev.millpond.benchmarks.load.Jvm;
import dev.millpond.benchmarks.report.Figures;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One subject's turn, in a JVM of its own so that no other's threads or garbage count. It prints a line for each figure. */
final class Turn {
    /** Millpond's default. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Subject subject;
    private final int waiters;
    private final Figures figures = new Figures();
    private final AtomicReference<@Nullable RuntimeException> wrongOutcome = new AtomicReference<>();

    private Turn(Subject subject, int waiters) {
        this.subject = subject;
        this.waiters = waiters;
    }

    /** Takes the subject, the number of waiters and their timeout in milliseconds. */
    public static void main(String[] arguments) throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        int ownThreads = threads.getThreadCount();
        Turn turn = new Turn(Subject.valueOf(arguments[0]), Integer.parseInt(arguments[1]));
        // The first pass warms up, and the second replaces its figures.
        for (int pass = 0; pass < 2; pass++) {
            turn.serve();
            turn.timeOut(Duration.ofMillis(Long.parseLong(arguments[2])));
        }
        turn.figures.put("Most threads added", threads.getPeakThreadCount() - ownThreads);
        turn.figures.byTitle().forEach((title, figure) -> System.out.println(title + "\t" + figure));
    }

    private void serve() throws Exception {
        Subject.Opened pool = subject.open(PATIENCE);
        Runnable release = pool.takeAll();
        CountDownLatch ended = new CountDownLatch(waiters);
        long heapBefore = Jvm.heapInUse();
        long start = System.nanoTime();
        for (int i = 0; i < waiters; i++) {
            pool.enqueue().accept(failure -> end(ended, failure == null, failure));
        }
        long queueing = System.nanoTime() - start;
        figures.put("Heap, MB", (Jvm.heapInUse() - heapBefore) / 1e6).put("Queueing all, ms", queueing / 1e6);
        long released = System.nanoTime();
        release.run();
        await(ended);
        figures.put("Serving all, ms", (System.nanoTime() - released) / 1e6);
        checkAndClose(pool);
    }

    private void timeOut(Duration timeout) throws Exception {
        Subject.Opened pool = subject.open(timeout);
        Runnable release = pool.takeAll();
        CountDownLatch ended = new CountDownLatch(waiters);
        long[] late = new long[waiters];
        for (int i = 0; i < waiters; i++) {
            int waiter = i;
            long due = System.nanoTime() + timeout.toNanos();
            pool.enqueue().accept(failure -> {
                late[waiter] = System.nanoTime() - due;
                end(ended, Subject.isTimeout(failure), failure);
            });
        }
        await(ended);
        figures.putMillis("Timeouts late: least, ms", 0, LongStream.of(late))
                .putMillis("p50, ms", 50, LongStream.of(late))
                .putMillis("p99, ms", 99, LongStream.of(late))
                .putMillis("Most, ms", 100, LongStream.of(late));
        release.run();
        checkAndClose(pool);
    }

    private void end(CountDownLatch ended, boolean asExpected, @Nullable Throwable failure) {
        if (!asExpected && wrongOutcome.get() == null) {
            String outcome = failure == null ? "was served while every resource was held" : "failed";
            wrongOutcome.set(new IllegalStateException("A waiter " + outcome, failure));
        }
        ended.countDown();
    }

    private void await(CountDownLatch ended) throws InterruptedException {
        if (!ended.await(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new IllegalStateException(ended.getCount() + " waiters got no answer");
        }
        RuntimeException wrong = wrongOutcome.get();
        if (wrong != null) {
            throw wrong;
        }
    }

    /** Fails if a resource has been lost. */
    private static void checkAndClose(Subject.Opened pool) throws Exception {
        pool.takeAll().run();
        pool.close().run();
    }
}
