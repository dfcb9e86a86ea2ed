package dev.millpond.manager;

import dev.millpond.thread.ThreadPool;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Closes pools in an order that fails no accepted task. An interrupt is kept for later. */
final class Closing {
    private static final int AT_ONCE = 32;

    private Closing() {}

    /** Thread pools go first, in order, because their tasks use resources and may hand work to the next. */
    static void closeAll(Collection<Managed> pools) {
        for (Managed pool : pools) {
            if (pool.pool() instanceof ThreadPool threads) {
                pool.close();
                if (threads.isShutdown() && !threads.isTerminated()) {
                    // One of its own tasks is closing it, and cannot wait for itself or those queued behind it.
                    newThread(() -> closeAll(pools)).start();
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
