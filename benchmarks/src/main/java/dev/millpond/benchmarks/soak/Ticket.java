package dev.millpond.benchmarks.soak;

import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.TaskTimeoutException;
import dev.millpond.thread.ThreadPool;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One task: what it is to do, what its submitter does to it, and the check that its outcome fits. */
final class Ticket implements Runnable {
    private static final TaskOptions HURRIED =
            TaskOptions.named("hurried").withQueueTimeout(Duration.ofMillis(2)).withRunTimeout(Duration.ofMillis(1));

    /** Each kind's share of 10,000 tasks; the rest are plain. */
    private enum Kind {
        CRASH(2),
        SLOW(2),
        THROW(50),
        HURRIED(50),
        CANCEL(200),
        EXECUTE(4000),
        PLAIN(Integer.MAX_VALUE);

        private static final Kind[] ALL = values();
        private final int share;

        Kind(int share) {
            this.share = share;
        }

        static Kind draw(SplittableRandom random) {
            int kind = 0;
            for (int roll = random.nextInt(10_000); roll >= ALL[kind].share; kind++) {
                roll -= ALL[kind].share;
            }
            return ALL[kind];
        }
    }

    private final Books books;
    private final Kind kind;
    private final AtomicInteger runs = new AtomicInteger();

    /** The pool's future; for a task given to {@code execute}, one that the task completes. */
    private CompletableFuture<?> future = new CompletableFuture<>();

    Ticket(Books books, SplittableRandom random) {
        this.books = books;
        this.kind = Kind.draw(random);
    }

    @Override
    public void run() {
        if (runs.incrementAndGet() > 1) {
            books.fault("a task ran twice");
        }
        switch (kind) {
            case CRASH -> {
                books.errors.increment();
                throw new AssertionError("planned");
            }
            case THROW -> throw new IllegalStateException("planned");
            case SLOW -> LockSupport.parkNanos(15_000_000);
            case HURRIED, CANCEL -> LockSupport.parkNanos(1_000);
            case EXECUTE, PLAIN -> {
                if (Thread.currentThread().isInterrupted()) {
                    books.fault("a task got an interrupt that was meant for another");
                }
                if (kind == Kind.EXECUTE) {
                    future.complete(null);
                }
            }
        }
    }

    /** Returns false if the pool refused the task. */
    boolean submitTo(ThreadPool pool) {
        try {
            switch (kind) {
                case EXECUTE -> pool.execute(this);
                case SLOW, HURRIED -> future = pool.runTask(HURRIED, this::run);
                default -> future = pool.submit(this);
            }
            return true;
        } catch (RejectedExecutionException full) {
            books.enter(Fate.REFUSED);
            return false;
        }
    }

    void cancelIfPlanned() {
        if (kind == Kind.CANCEL) {
            future.cancel(true);
        }
    }

    /** Waits for the outcome and enters it in the books. */
    void settle() throws InterruptedException, TimeoutException {
        Fate fate = Fate.COMPLETED;
        boolean mustHaveRun = true;
        try {
            future.get(60, TimeUnit.SECONDS);
        } catch (CancellationException e) {
            fate = Fate.CANCELLED;
            mustHaveRun = false;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TaskTimeoutException timeout) {
                fate = Fate.TIMED_OUT;
                mustHaveRun = false;
                if (!timeout.started() && runs.get() > 0) {
                    books.fault("a task ran although it expired in the queue");
                }
            } else {
                fate = e.getCause() instanceof Error ? Fate.CRASHED : Fate.THREW;
            }
        }
        if (!mayEndIn(fate) || (mustHaveRun && runs.get() == 0)) {
            books.fault("a " + kind + " task ended as " + fate + " after " + runs + " runs");
        }
        books.enter(fate);
    }

    private boolean mayEndIn(Fate fate) {
        return switch (kind) {
            case CRASH -> fate == Fate.CRASHED;
            case THROW -> fate == Fate.THREW;
            case SLOW, HURRIED -> fate == Fate.COMPLETED || fate == Fate.TIMED_OUT;
            case CANCEL -> fate == Fate.COMPLETED || fate == Fate.CANCELLED;
            case EXECUTE, PLAIN -> fate == Fate.COMPLETED;
        };
    }
}
