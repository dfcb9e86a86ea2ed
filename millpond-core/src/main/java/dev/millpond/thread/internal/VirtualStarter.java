package dev.millpond.thread.internal;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives a worker a new virtual thread for each task. Such a worker is never idle: it leaves when it finds no task.
 *
 * <p>Between tasks the worker has no thread, and the first that comes claims it. So a thread too many does no harm, and a
 * tick can start another whenever it is in doubt.
 *
 * <p>The {@link Engine} treats such workers differently in three ways. It orders none, but makes one where it would wake
 * one. It wakes them in batches. And it asks no sizing policy, so that their limit is {@code maxThreads}.
 */
final class VirtualStarter {
    private final String pool;
    private final Engine engine;
    private final Lifecycle lifecycle;
    private final Function<Worker, WorkLoop> loops;
    private final ThreadFactory factory = factory();
    private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final AtomicLong workerCount = new AtomicLong();

    VirtualStarter(String pool, Engine engine, Lifecycle lifecycle, Function<Worker, WorkLoop> loops) {
        this.pool = pool;
        this.engine = engine;
        this.lifecycle = lifecycle;
        this.loops = loops;
    }

    /** By reflection, since this is compiled for JDK 17. */
    private static ThreadFactory factory() {
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            return (ThreadFactory) type.getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JDK has no virtual threads", e);
        }
    }

    /** Starts a thread for a worker that has none. Never throws. */
    void start(Worker worker) {
        worker.threadComing = true;
        try {
            Thread thread = factory.newThread(() -> live(worker));
            thread.setContextClassLoader(classLoader);
            thread.start();
        } catch (Throwable fullStackOrHeap) {
            worker.threadComing = false;
        }
    }

    private void live(Worker worker) {
        if (!worker.claim(Thread.currentThread())) {
            return;
        }
        boolean goesOn;
        try {
            // One name for all its threads, since a shared counter would slow every task.
            if (worker.threadName == null) {
                worker.threadName = engine.limits().threadName(pool, workerCount.incrementAndGet());
            }
            Thread.currentThread().setName(worker.threadName);
            goesOn = loops.apply(worker).workOnce();
        } catch (VirtualMachineError fullHeap) {
            // It has taken no task, and a tick tries again.
            worker.threadComing = false;
            worker.thread = null;
            return;
        }
        if (goesOn) {
            worker.threadComing = true;
            worker.thread = null;
            start(worker);
        } else if (engine.left(worker)) {
            lifecycle.terminate();
        }
    }
}
