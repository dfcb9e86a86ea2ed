package dev.millpond.monitor.internal;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A pool's own daemon threads, for everything that may block or is user code. Each job gets a thread at once, so a
 * hung one delays no other; callers bound how many they start. An idle pool has none.
 */
public final class PoolThreads implements Executor {
    private static final long IDLE_SECONDS = 5;

    private final String name;
    private final @Nullable ClassLoader classLoader;
    private final AtomicInteger count = new AtomicInteger();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor own = cached(this::newThread);
    private final @Nullable ThreadPoolExecutor supplied;

    /** Jobs for which the system refused a thread. */
    private final Queue<Runnable> postponed = new ConcurrentLinkedQueue<>();

    /** Makes threads with the caller's context class loader, or else through the user's factory. */
    public PoolThreads(String poolName, @Nullable ThreadFactory factory) {
        this.name = "millpond-" + poolName + "-helper-";
        this.classLoader = Thread.currentThread().getContextClassLoader();
        this.supplied = factory == null ? null : cached(job -> track(factory.newThread(job)));
    }

    private static ThreadPoolExecutor cached(ThreadFactory factory) {
        return new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), factory);
    }

    /** Returns an unstarted daemon that keeps nothing of the calling thread alive. */
    @SuppressWarnings("removal") // Before JDK 24 a thread keeps the class loaders of its creator's stack.
    static Thread detachedDaemon(String name, Runnable job) {
        PrivilegedAction<Thread> create = () -> {
            ThreadGroup group = Thread.currentThread().getThreadGroup();
            while (group.getParent() != null) {
                group = group.getParent();
            }
            return new Thread(group, job, name, 0, false);
        };
        Thread thread = Runtime.version().feature() < 24 ? AccessController.doPrivileged(create) : create.run();
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        return thread;
    }

    /** Waits for a thread to end until a {@link System#nanoTime()} deadline, keeping an interrupt for later. */
    static void join(Thread thread, long deadline) {
        boolean interrupted = false;
        for (long left; thread.isAlive() && (left = deadline - System.nanoTime()) > 0; ) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private Thread newThread(Runnable job) {
        return track(detachedDaemon(name + count.incrementAndGet(), job));
    }

    private Thread track(Thread thread) {
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        return thread;
    }

    /** Runs the job on a thread of its own. Never throws: a job that gets no thread waits for {@link #retry()}. */
    @Override
    public void execute(Runnable job) {
        try {
            try {
                own.execute(supplied == null ? () -> runHere(job) : () -> runOn(supplied, job));
            } catch (RejectedExecutionException closed) {
                // A stuck call that returns after all still leaves something to destroy.
                newThread(() -> runHere(job)).start();
            }
        } catch (OutOfMemoryError refused) {
            postponed.add(job);
        }
    }

    /** The user's thread factory is user code, so it too is called on one of our threads. */
    private void runOn(Executor executor, Runnable job) {
        try {
            executor.execute(() -> runHere(job));
        } catch (Throwable refused) {
            runHere(job);
        }
    }

    private void runHere(Runnable job) {
        Thread.currentThread().setContextClassLoader(classLoader);
        job.run();
    }

    /** Tries again to start the jobs that got no thread. Call it on each tick. */
    public void retry() {
        for (int left = postponed.size(); left > 0; left--) {
            Runnable job = postponed.poll();
            if (job != null) {
                execute(job);
            }
        }
    }

    /**
     * Ends the threads: jobs get {@code graceNanos} of real time, then an interrupt and as long again.
     *
     * @return the threads that are still stuck
     */
    public List<Thread> close(long graceNanos) {
        own.shutdown();
        if (supplied != null) {
            supplied.shutdown();
        }
        awaitOthers(graceNanos).forEach(Thread::interrupt);
        return awaitOthers(graceNanos);
    }

    private List<Thread> awaitOthers(long nanos) {
        long deadline = System.nanoTime() + nanos;
        List<Thread> others = threads.stream()
                .filter(thread -> thread != Thread.currentThread())
                .toList();
        others.forEach(thread -> join(thread, deadline));
        return others.stream().filter(Thread::isAlive).toList();
    }
}
