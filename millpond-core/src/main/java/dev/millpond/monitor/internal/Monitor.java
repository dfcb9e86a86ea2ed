package dev.millpond.monitor.internal;

import dev.millpond.monitor.MonotonicClock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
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

    /** Every watch that is not cancelled, soonest first. */
    private static final TreeSet<Watch> SCHEDULE =
            new TreeSet<>(Comparator.<Watch>comparingLong(watch -> watch.due).thenComparingLong(watch -> watch.id));

    /** The thread in charge; any other monitor thread ends. Null exactly when nothing is watched. */
    private static @Nullable Thread thread;

    private static long watchCount;

    /** The sum of all pauses so far. */
    private static volatile long pausedTotal;

    private Monitor() {}

    /** Prepares to tick a pool; nothing happens until {@link Watch#start()}. */
    public static Watch watch(MonotonicClock clock, Watched pool) {
        synchronized (LOCK) {
            return new Watch(clock, pool, watchCount++);
        }
    }

    /** Ticks, on the calling thread, every pool that runs on this clock. A manual clock calls it as it moves. */
    public static void tickNow(MonotonicClock clock) {
        List<Watch> watches;
        synchronized (LOCK) {
            watches = new ArrayList<>(SCHEDULE);
        }
        watches.stream().filter(watch -> watch.clock == clock).forEach(watch -> watch.tick(true));
    }

    private static long elapsed() {
        return System.nanoTime() - ORIGIN;
    }

    private static void run() {
        long expected = elapsed();
        while (true) {
            Watch next;
            long sleep;
            synchronized (LOCK) {
                if (thread != Thread.currentThread()) {
                    return;
                }
                long now = elapsed();
                if (now - expected >= PAUSE_NANOS) {
                    notePause(now - expected);
                }
                next = SCHEDULE.first();
                sleep = Math.max(0, next.due - now);
                expected = now + sleep;
                if (sleep == 0) {
                    // Provisional, so that a wake-up during the tick is not overwritten after it.
                    next.moveTo(Long.MAX_VALUE);
                }
            }
            if (sleep == 0) {
                next.tickAndReschedule();
            } else {
                next = null; // A pool that closes meanwhile must be collectable.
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
        private final long id;

        /** When to look next, in {@link #elapsed()} time. Guarded by LOCK. */
        private long due;

        /** Set by {@link #wake()} and cleared as a tick starts, so that a burst of wake-ups costs one. */
        private volatile boolean woken = true;

        // Guarded by this watch, which also keeps ticks from overlapping.
        private long dueOnClock;
        private long pausedSeen = pausedTotal;

        private Watch(MonotonicClock clock, Watched pool, long id) {
            this.clock = clock;
            this.pool = pool;
            this.id = id;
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
                SCHEDULE.add(this);
                LockSupport.unpark(thread);
            }
        }

        /** Asks for a tick as soon as possible. */
        public void wake() {
            if (!woken) {
                woken = true;
                synchronized (LOCK) {
                    moveTo(elapsed());
                    LockSupport.unpark(thread);
                }
            }
        }

        /** Ends the ticks, though one may be in progress; for the last pool, waits for the monitor's thread to end. */
        public void cancel() {
            Thread ending = null;
            synchronized (LOCK) {
                if (SCHEDULE.remove(this) && SCHEDULE.isEmpty()) {
                    ending = thread;
                    thread = null;
                }
            }
            if (ending != null && ending != Thread.currentThread()) {
                LockSupport.unpark(ending);
                PoolThreads.join(ending, System.nanoTime() + PAUSE_NANOS);
            }
        }

        private void moveTo(long time) {
            if (SCHEDULE.remove(this)) {
                due = time;
                SCHEDULE.add(this);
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
            synchronized (LOCK) {
                moveTo(Math.min(due, time));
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
