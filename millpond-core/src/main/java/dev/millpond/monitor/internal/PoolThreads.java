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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A pool's own daemon threads, for everything that may block or is user code. No job waits for another, so a
 * hung one does no harm; callers bound how many they start. An idle pool has none.
 */
public final class PoolThreads implements Executor {
    private static final long IDLE_SECONDS = 5;

    private final String name;
    private final @Nullable ClassLoader classLoader;
    private final AtomicInteger count = new AtomicInteger();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor own = cached(this::newThread);
    private final @Nullable ThreadPoolExecutor supplied;

    private final Queue<Runnable> pending = new ConcurrentLinkedQueue<>();

    /**
     * Whether a thread is on its way to the pending jobs. It summons the next before it runs one, so a burst of quick
     * jobs shares a few threads, while jobs that hang get one each.
     */
    private final AtomicBoolean summoned = new AtomicBoolean();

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
    @SuppressWarnings({"removal", "ThreadPriorityCheck"}) // Before JDK 24 it keeps its creator's class loaders too.
    public static Thread detachedDaemon(String name, Runnable job) {
        PrivilegedAction<Thread> create = () -> {
            ThreadGroup group = Thread.currentThread().getThreadGroup();
            while (group.getParent() != null) {
                group = group.getParent();
            }
            return new Thread(group, job, name, 0, false);
        };
        Thread thread = Runtime.version().feature() < 24 ? AccessController.doPrivileged(create) : create.run();
        thread.setDaemon(true);
        thread.setPriority(Thread.NORM_PRIORITY);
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

    /** Runs the job soon. Never throws: if the system refuses a thread, the job waits for {@link #retry()}. */
    @Override
    public void execute(Runnable job) {
        pending.add(job);
        summon();
    }

    /** Tries again to start the jobs that got no thread. Call it on each tick. */
    public void retry() {
        summon();
    }

    private void summon() {
        if (pending.isEmpty() || !summoned.compareAndSet(false, true)) {
            return;
        }
        try {
            try {
                own.execute(supplied == null ? this::work : () -> workOn(supplied));
            } catch (RejectedExecutionException closed) {
                // A stuck call that returns after all still leaves something to destroy.
                newThread(this::work).start();
            }
        } catch (OutOfMemoryError refused) {
            summoned.set(false);
        }
    }

    /** The user's thread factory is user code, so it too is called on one of our threads. */
    private void workOn(Executor executor) {
        try {
            executor.execute(this::work);
        } catch (Throwable refused) {
            work();
        }
    }

    private void work() {
        summoned.set(false);
        for (Runnable job; (job = pending.poll()) != null; ) {
            summon();
            Thread.interrupted();
            Thread.currentThread().setContextClassLoader(classLoader);
            job.run();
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
        while (true) {
            List<Thread> others = threads.stream()
                    .filter(thread -> thread != Thread.currentThread() && thread.isAlive())
                    .toList();
            if (others.isEmpty() || deadline - System.nanoTime() <= 0) {
                return others;
            }
            others.forEach(thread -> join(thread, deadline));
        }
    }
}
