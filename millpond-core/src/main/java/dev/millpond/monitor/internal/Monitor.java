package dev.millpond.monitor.internal;

import dev.millpond.monitor.MonotonicClock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The one daemon thread that ticks every pool. It starts with the first pool and ends with the last. */
public final class Monitor {
    /** Oversleeping by this much means that the whole process stood still. */
    private static final long PAUSE_NANOS = 1_000_000_000;

    /** Times are kept from this origin, so that they compare without overflow. */
    private static final long ORIGIN = System.nanoTime();

    /** Guards the static fields and each watch's schedule. Never held during a tick. */
    private static final Object LOCK = new Object();

    /** Every watch that is started and not cancelled. */
    private static final Set<Watch> WATCHES = new HashSet<>();

    /** Those, but for the one in its tick, soonest first. A heap, so that rescheduling needs no memory. */
    private static final PriorityQueue<Watch> SCHEDULE =
            new PriorityQueue<>(Comparator.comparingLong(watch -> watch.due));

    /** The thread in charge; any other monitor thread ends. Null exactly when nothing is watched. */
    private static @Nullable Thread thread;

    /** The sum of all pauses so far. */
    private static volatile long pausedTotal;

    private Monitor() {}

    /** Prepares to tick a pool; nothing happens until {@link Watch#start()}. */
    public static Watch watch(MonotonicClock clock, Watched pool) {
        return new Watch(clock, pool);
    }

    /** Ticks, on the calling thread, every pool that runs on this clock. A manual clock calls it as it moves. */
    public static void tickNow(MonotonicClock clock) {
        List<Watch> watches;
        synchronized (LOCK) {
            watches = new ArrayList<>(WATCHES);
        }
        watches.stream().filter(watch -> watch.clock == clock).forEach(watch -> watch.tick(true));
    }

    private static long elapsed() {
        return System.nanoTime() - ORIGIN;
    }

    private static void run() {
        long expected = elapsed();
        while (true) {
            Watch next = null;
            long sleep;
            synchronized (LOCK) {
                if (thread != Thread.currentThread()) {
                    return;
                }
                long now = elapsed();
                if (now - expected >= PAUSE_NANOS) {
                    notePause(now - expected);
                }
                sleep = SCHEDULE.isEmpty() ? Watched.QUIET_TICK : Math.max(0, SCHEDULE.element().due - now);
                expected = now + sleep;
                if (sleep == 0) {
                    next = SCHEDULE.remove();
                    next.due = Long.MAX_VALUE; // So that a wake-up during the tick is not overwritten after it.
                }
            }
            if (next != null) {
                next.tickAndReschedule();
            } else {
                Thread.interrupted();
                LockSupport.parkNanos(sleep);
                expected = Math.min(expected, elapsed());
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under LOCK.
    private static void notePause(long nanos) {
        pausedTotal += nanos;
    }

    /** One pool's place in the monitor's schedule. */
    public static final class Watch {
        private final MonotonicClock clock;
        private final Watched pool;

        /** When to look next, in {@link #elapsed()} time. Guarded by LOCK. */
        private long due;

        /** Set by {@link #wake()} and cleared as a tick starts, so that a burst of wake-ups costs one. */
        private volatile boolean woken = true;

        // Guarded by this watch, which also keeps ticks from overlapping.
        private long dueOnClock;
        private long pausedSeen = pausedTotal;

        private Watch(MonotonicClock clock, Watched pool) {
            this.clock = clock;
            this.pool = pool;
        }

        /** Starts the ticks. */
        public void start() {
            synchronized (LOCK) {
                if (thread == null) {
                    Thread started = PoolThreads.detachedDaemon("millpond-monitor", Monitor::run);
                    started.start();
                    thread = started;
                }
                due = elapsed();
                WATCHES.add(this);
                SCHEDULE.add(this);
                LockSupport.unpark(thread);
            }
        }

        /** Asks for a tick as soon as possible. */
        public void wake() {
            if (!woken) {
                woken = true;
                synchronized (LOCK) {
                    boolean scheduled = SCHEDULE.remove(this);
                    due = elapsed();
                    if (scheduled) {
                        SCHEDULE.add(this);
                    }
                    LockSupport.unpark(thread);
                }
            }
        }

        /** Ends the ticks, though one may be in progress; for the last pool, waits for the monitor's thread to end. */
        public void cancel() {
            Thread ending = null;
            synchronized (LOCK) {
                SCHEDULE.remove(this);
                if (WATCHES.remove(this) && WATCHES.isEmpty()) {
                    ending = thread;
                    thread = null;
                }
            }
            if (ending != null && ending != Thread.currentThread()) {
                LockSupport.unpark(ending);
                PoolThreads.join(ending, System.nanoTime() + PAUSE_NANOS);
            }
        }

        private void tickAndReschedule() {
            long sleep = Clocks.sleepFor(clock, tick(clock == MonotonicClock.SYSTEM));
            long time = elapsed() + sleep;
            if (sleep >= Watched.USUAL_TICK) {
                // Pools on one grid share a wake-up.
                long grid = sleep >= Watched.QUIET_TICK ? Watched.QUIET_TICK : Watched.USUAL_TICK;
                time -= time % grid;
            }
            while (!reschedule(time)) {
                LockSupport.parkNanos(Watched.URGENT_TICK);
            }
        }

        private boolean reschedule(long time) {
            synchronized (LOCK) {
                try {
                    due = Math.min(due, time);
                    return !WATCHES.contains(this) || SCHEDULE.add(this);
                } catch (OutOfMemoryError full) {
                    return false; // Another pool took this one's room in the heap, which then had to grow.
                }
            }
        }

        private synchronized long tick(boolean evenIfEarly) {
            try {
                long now = clock.nanoTime();
                if (evenIfEarly || woken || now - dueOnClock >= 0) {
                    woken = false;
                    long total = pausedTotal;
                    long paused = clock == MonotonicClock.SYSTEM ? total - pausedSeen : 0;
                    pausedSeen = total;
                    dueOnClock = now + pool.tick(now, paused);
                }
                return dueOnClock - now;
            } catch (Throwable failure) {
                // Out of memory, say. The other pools still need the monitor, and this one gets another try.
                return Watched.USUAL_TICK;
            }
        }
    }
}
