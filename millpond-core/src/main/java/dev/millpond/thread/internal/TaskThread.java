package dev.millpond.thread.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.internal.Chain;
import org.jspecify.annotations.Nullable;

/** A thread that runs jobs. It sees to it that an interrupt meant for one job never reaches the thread's later work. */
final class TaskThread {
    final Thread thread = Thread.currentThread();

    /** Its place among the engine's callers, if it is no worker. */
    final Chain.Link<TaskThread> link = new Chain.Link<>(this);

    /** Set when such a caller is done, even if its stack was too full for anything more. */
    volatile boolean finished;

    @GuardedBy("this")
    private boolean interruptSent;

    /** The right to interrupt the thread for one job that has been ended while it ran. It lasts until the thread leaves that job. */
    static final class Hold {
        /** Set before the job is ended, and cleared under that thread's monitor. */
        volatile @Nullable TaskThread holder;
    }

    /** Interrupts the thread, unless it has left that job. */
    synchronized void interrupt(Hold hold) {
        if (hold.holder == this && !finished) {
            interruptSent = true;
            thread.interrupt();
        }
    }

    /** Waits for an interrupt that is on its way, and clears it. Called by the thread itself. */
    synchronized void release(Hold hold) {
        hold.holder = null;
        if (interruptSent) {
            Thread.interrupted();
            interruptSent = false;
        }
    }
}
