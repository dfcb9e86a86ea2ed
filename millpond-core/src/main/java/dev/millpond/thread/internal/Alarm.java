package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.monitor.internal.Watched;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Has timers handed over on time. On the system's clock that takes a thread, since ticks are too coarse; it runs no task,
 * and ends when there are no timers. On any other clock, and while the system refuses a thread, the ticks do it.
 */
final class Alarm {
    /** Linux lets a sleep run over by this much, to share a wake-up, and usually it does. */
    private static final long OVERSLEEP_NANOS = 50_000;

    private final Timers timers;
    private final String threadName;
    private final BooleanSupplier workersAreDaemons;
    private final PoolClock clock;
    private final Runnable requestTick;

    /** The thread in charge. It clears this as it ends, and then looks for a timer that came meanwhile. */
    private volatile @Nullable Thread thread;

    /** Waiting timers keep the JVM alive exactly if workers do. Asking may run user code, so the first thread does it. */
    private volatile boolean daemon;

    private volatile boolean stopped;

    Alarm(Timers timers, String pool, BooleanSupplier workersAreDaemons, PoolClock clock, Runnable requestTick) {
        this.timers = timers;
        this.threadName = "millpond-" + pool + "-timer";
        this.workersAreDaemons = workersAreDaemons;
        this.clock = clock;
        this.requestTick = requestTick;
    }

    /** Has the timers looked at now, since one was added that is due before the next look. */
    void ring() {
        Thread sleeping = thread;
        if (sleeping == null) {
            requestTick.run();
        } else {
            LockSupport.unpark(sleeping);
        }
    }

    /** Returns how soon to tick again. */
    long tick() {
        if (clock.isReal() && (!timers.hasWaiting() || start())) {
            return Watched.QUIET_TICK;
        }
        timers.handOverDue();
        return timers.planSleep();
    }

    /** Starts the thread unless there is one, and tells whether there is one now. */
    boolean start() {
        if (thread != null || !clock.isReal()) {
            return thread != null;
        }
        synchronized (this) {
            try {
                if (thread == null && !stopped) {
                    Thread started = PoolThreads.detachedDaemon(threadName, this::run);
                    started.setDaemon(daemon);
                    started.start();
                    // Only now, since a caller that sees it may let the JVM exit.
                    thread = started;
                }
            } catch (VirtualMachineError refused) {
                // The ticks stand in, and try again.
            }
            return thread != null;
        }
    }

    private void run() {
        if (!isInCharge()) {
            return;
        }
        boolean orderly = false;
        try {
            if (!daemon && workersAreDaemons.getAsBoolean()) {
                daemon = true; // A running thread cannot become a daemon, so this one makes way for another.
            } else {
                handOverWhileNeeded();
            }
            orderly = true;
        } catch (VirtualMachineError fullHeap) {
            // A later tick starts another thread.
        } finally {
            thread = null;
        }
        if (orderly && timers.hasWaiting()) {
            start();
        }
    }

    /** Waits for {@link #start} to finish, which an error may have cut short. */
    private synchronized boolean isInCharge() {
        return thread == Thread.currentThread();
    }

    /** Lingers, so that a trickle of timers does not cost a thread each. */
    private void handOverWhileNeeded() {
        for (long lastNeeded = clock.now(); !stopped; ) {
            timers.handOverDue();
            long sleep = timers.planSleep();
            if (timers.hasWaiting()) {
                lastNeeded = clock.now();
            } else if (clock.now() - lastNeeded >= Watched.QUIET_TICK) {
                return;
            }
            Thread.interrupted();
            LockSupport.parkNanos(this, sleep > OVERSLEEP_NANOS ? sleep - OVERSLEEP_NANOS : sleep);
        }
    }

    /** Ends the thread, and returns it if there is one. */
    synchronized @Nullable Thread stop() {
        stopped = true;
        Thread last = thread;
        LockSupport.unpark(last);
        return last;
    }
}
