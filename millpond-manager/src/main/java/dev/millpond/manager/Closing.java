package dev.millpond.manager;

import dev.millpond.thread.ThreadPool;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Closes pools in an order that fails no accepted task. An interrupt is kept for later. */
final class Closing {
    private static final int AT_ONCE = 32;
    private static final Duration LULL_PATIENCE = Duration.ofSeconds(10);
    private static final long LULL_MILLIS = 10;

    private Closing() {}

    static void closeAll(Collection<Managed> pools) {
        closeAll(pools, LULL_PATIENCE);
    }

    /** Closes the pools once their tasks have stopped handing each other work, or else after {@code patience}. */
    static void closeAll(Collection<Managed> pools, Duration patience) {
        List<Managed> threadPools = pools.stream().filter(Managed::runsTasks).toList();
        if (threadPools.size() > 1 && threadPools.stream().noneMatch(Closing::seemsToRunThisThread)) {
            awaitLull(threadPools, patience);
        }
        closeInOrder(pools);
    }

    /** Only a hint, which spares a task the wait for itself. */
    private static boolean seemsToRunThisThread(Managed pool) {
        return Thread.currentThread()
                .getName()
                .matches(Pattern.quote(pool.pool().name()) + "-\\d+");
    }

    /** One look is not enough: a task may move from a pool that is yet to be seen to one that has been. */
    private static void awaitLull(List<Managed> pools, Duration patience) {
        long start = System.nanoTime();
        List<OptionalLong> before = List.of();
        try {
            while (System.nanoTime() - start < patience.toNanos()) {
                List<OptionalLong> work =
                        pools.stream().map(Managed::workIfIdle).toList();
                if (work.equals(before) && work.stream().allMatch(OptionalLong::isPresent)) {
                    return;
                }
                before = work;
                Thread.sleep(LULL_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Thread pools go first, in order, because their tasks use resources and may hand work to the next. */
    private static void closeInOrder(Collection<Managed> pools) {
        for (Managed pool : pools) {
            if (pool.pool() instanceof ThreadPool threads) {
                pool.close();
                if (threads.isShutdown() && !threads.isTerminated()) {
                    // One of its own tasks is closing it, and cannot wait for itself or those queued behind it.
                    newThread(() -> closeInOrder(pools)).start();
                    return;
                }
            }
        }
        closeSideBySide(pools.stream().filter(pool -> !pool.runsTasks()).toList());
    }

    /** So that grace periods do not add up. */
    private static void closeSideBySide(List<Managed> pools) {
        Queue<Managed> left = new ConcurrentLinkedQueue<>(pools);
        Runnable work = () -> {
            for (Managed pool = left.poll(); pool != null; pool = left.poll()) {
                pool.close();
            }
        };
        List<Thread> closers = Stream.generate(() -> newThread(work))
                .limit(Math.min(pools.size(), AT_ONCE))
                .toList();
        closers.forEach(Thread::start);
        closers.forEach(Closing::join);
    }

    private static Thread newThread(Runnable job) {
        Thread thread = new Thread(job, "millpond-closer");
        thread.setDaemon(false);
        return thread;
    }

    static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
