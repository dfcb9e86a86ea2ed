package dev.millpond.monitor.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A pool's helper threads, for everything that may block or is user code. No job waits for another, so a hung one does no
 * harm; callers bound how many they start. An idle pool has none.
 *
 * <p>It uses none of the JDK's executors, since a stack overflow in the caller can leave their locks held for good.
 */
public final class PoolThreads implements Executor {
    private static final long IDLE_NANOS = 5_000_000_000L;

    private final String name;
    private final @Nullable ClassLoader classLoader;
    private final @Nullable ThreadFactory supplied;
    private final AtomicInteger count = new AtomicInteger();

    @GuardedBy("this")
    private final Chain<Runnable> jobs = new Chain<>();

    @GuardedBy("this")
    private final Chain<Thread> threads = new Chain<>();

    @GuardedBy("this")
    private int idle;

    @GuardedBy("this")
    private boolean closed;

    /** False only if no job waits, which saves most callers of {@link #runDeferred()} the lock. */
    private volatile boolean hasJobs;

    /**
     * Whether a thread is on its way to the jobs. It calls the next before it runs one, so a burst of quick jobs shares a
     * few threads, while jobs that hang get one each.
     */
    private volatile boolean called;

    /** Makes threads with the caller's context class loader, or else through the user's factory. */
    public PoolThreads(String poolName, @Nullable ThreadFactory factory) {
        this.name = "millpond-" + poolName + "-helper-";
        this.classLoader = Thread.currentThread().getContextClassLoader();
        this.supplied = factory;
    }

    /**
     * Returns an unstarted daemon that carries on the caller's work. It has the caller's context class loader and, before
     * JDK 24, its Subject, but none of its thread-local values.
     */
    public static Thread daemon(String name, Runnable job) {
        Thread thread = new Thread(null, job, name, 0, false);
        // On newer JDKs, a thread that inherits no thread-local values does not inherit this either.
        thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
        thread.setDaemon(true);
        return thread;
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

    /** Runs the job soon. If the system refuses a thread, the job waits for the next {@link #runDeferred()}. */
    @Override
    public void execute(Runnable job) {
        defer(job);
        runDeferred();
    }

    /** Queues a job without starting a thread, for a caller that holds a lock. */
    public synchronized void defer(Runnable job) {
        hasJobs = true;
        jobs.add(new Chain.Link<>(job));
    }

    /** Finds a thread for the queued jobs. Every tick calls it, so no job is stranded. */
    public void runDeferred() {
        if (!hasJobs || called) {
            return;
        }
        synchronized (this) {
            if (called || jobs.size() == 0) {
                return;
            }
            notify();
            called = true;
            if (idle > 0) {
                return;
            }
        }
        try {
            start(detachedDaemon(name + count.incrementAndGet(), this::workOrDelegate));
        } catch (Throwable refused) {
            called = false;
        }
    }

    private void start(Thread thread) {
        Chain.Link<Thread> link = new Chain.Link<>(thread);
        synchronized (this) {
            // Each start looks at two older threads, so those that have ended never pile up.
            for (int i = 0; i < 2; i++) {
                Thread old = threads.poll();
                if (old != null && old.getState() != Thread.State.TERMINATED) {
                    threads.add(new Chain.Link<>(old));
                }
            }
            threads.add(link);
        }
        try {
            thread.start();
        } catch (Throwable refused) {
            synchronized (this) {
                link.remove();
            }
            throw refused;
        }
    }

    /** The user's thread factory is user code, so it too is called on a helper. */
    private void workOrDelegate() {
        try {
            if (supplied != null) {
                start(supplied.newThread(this::work));
                return;
            }
        } catch (Throwable refused) {
            // This thread does the work instead.
        }
        work();
    }

    private void work() {
        called = false;
        for (Runnable job; (job = awaitJob()) != null; ) {
            runDeferred();
            Thread.interrupted();
            Thread.currentThread().setContextClassLoader(classLoader);
            job.run();
            job = null; // An idle helper must keep nothing alive.
        }
    }

    private synchronized @Nullable Runnable awaitJob() {
        long deadline = System.nanoTime() + IDLE_NANOS;
        for (long left = IDLE_NANOS; jobs.size() == 0 && !closed && left > 0; left = deadline - System.nanoTime()) {
            idle++;
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException meantForTheLastJob) {
                // Only closing ends a helper early.
            } finally {
                idle--;
                called = false;
            }
        }
        hasJobs = jobs.size() > 1;
        return jobs.poll();
    }

    /**
     * Ends the threads: jobs get {@code graceNanos} of real time, then an interrupt and as long again. A job that comes
     * later still runs, since a stuck call that returns after all leaves something to destroy.
     *
     * @return the threads that are still stuck
     */
    public List<Thread> close(long graceNanos) {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        runDeferred();
        awaitOthers(graceNanos).forEach(Thread::interrupt);
        return awaitOthers(graceNanos);
    }

    private List<Thread> awaitOthers(long nanos) {
        long deadline = System.nanoTime() + nanos;
        while (true) {
            List<Thread> others;
            synchronized (this) {
                others = threads.toList();
            }
            others.removeIf(thread -> thread == Thread.currentThread() || !thread.isAlive());
            if (others.isEmpty() || deadline - System.nanoTime() <= 0) {
                return others;
            }
            others.forEach(thread -> join(thread, deadline));
        }
    }
}
