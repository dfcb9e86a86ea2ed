package dev.millpond.monitor.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.MonotonicClock;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The one daemon thread that ticks every pool. It starts with the first pool and ends with the last. */
public final class Monitor {
    /** Oversleeping by this much means that the whole process stood still. */
    public static final long PAUSE_NANOS = 1_000_000_000;

    /** One step of the schedule. */
    private static final long STEP_NANOS = 2_000_000;

    /** Times are kept from this origin, so that they compare without overflow. */
    private static final long ORIGIN = System.nanoTime();

    /** Never held during a tick. */
    private static final Object LOCK = new Object();

    /** Every watch that is started and not cancelled. Each is on one wheel too, except during its tick. */
    @GuardedBy("LOCK")
    private static final Chain<Watch> WATCHES = new Chain<>();

    @GuardedBy("LOCK")
    private static final TimerWheel<Watch> POOLS = new TimerWheel<>();

    /** Served only when no pool is due, so that a crowd of keys makes no other pool's timer late. */
    @GuardedBy("LOCK")
    private static final TimerWheel<Watch> KEYS = new TimerWheel<>();

    /** The thread in charge; any other monitor thread ends. Null exactly when nothing is watched. */
    @GuardedBy("LOCK")
    private static @Nullable Thread thread;

    /** When the monitor expects to read the time next. */
    @GuardedBy("LOCK")
    private static long expected;

    /** The sum of all pauses so far. */
    @GuardedBy("LOCK")
    private static long pausedTotal;

    private Monitor() {}

    /** Ticks, on the calling thread, every pool that runs on this clock. A manual clock calls it as it moves. */
    public static void tickNow(MonotonicClock clock) {
        List<Watch> watches;
        synchronized (LOCK) {
            watches = WATCHES.toList();
        }
        watches.stream().filter(watch -> watch.clock.source() == clock).forEach(watch -> watch.tickOnOwnClock(true));
    }

    private static long elapsed() {
        return System.nanoTime() - ORIGIN;
    }

    /** Reads the time, and counts a pause if that is much later than expected. */
    @GuardedBy("LOCK")
    private static long readTime() {
        long now = elapsed();
        if (now - expected >= PAUSE_NANOS) {
            pausedTotal += now - expected;
        }
        expected = now;
        return now;
    }

    /** One reading of the time, under one locking, ends a tick and begins the next. */
    private static void run() {
        Watch watch = null;
        long sleep = 0;
        while (true) {
            long now;
            long paused = 0;
            synchronized (LOCK) {
                if (thread != Thread.currentThread()) {
                    return;
                }
                now = readTime();
                if (watch != null) {
                    watch.reschedule(now, sleep);
                }
                watch = pollDue(now / STEP_NANOS);
                if (watch == null) {
                    expected = Math.min(POOLS.nextStep(), KEYS.nextStep()) * STEP_NANOS;
                    sleep = expected - now;
                } else {
                    paused = pausedTotal - watch.pausedSeen;
                    watch.pausedSeen = pausedTotal;
                }
            }
            if (watch == null) {
                Thread.interrupted();
                LockSupport.parkNanos(sleep);
            } else if (watch.clock.isReal()) {
                sleep = watch.tick(ORIGIN + now, paused);
            } else {
                sleep = watch.clock.sleepFor(watch.tickOnOwnClock(false));
            }
        }
    }

    @GuardedBy("LOCK")
    private static @Nullable Watch pollDue(long step) {
        while (true) {
            Watch watch = POOLS.poll(step);
            watch = watch != null ? watch : KEYS.poll(step);
            if (watch == null || watch.dueStep <= step) {
                return watch;
            }
            watch.schedule(watch.dueStep);
        }
    }

    /** One pool's place in the monitor's schedule, or one key's. */
    public static final class Watch {
        private final PoolClock clock;
        private final Watched pool;
        private final boolean isKey;
        private final Chain.Link<Watch> registration = new Chain.Link<>(this);
        private final Chain.Link<Watch> onWheel = new Chain.Link<>(this);

        @GuardedBy("LOCK")
        private long dueStep;

        @GuardedBy("LOCK")
        private long pausedSeen;

        @GuardedBy("LOCK")
        private boolean cancelled;

        /** Set by {@link #wake()} and cleared as a tick starts, so that a burst of wake-ups costs one. */
        private volatile boolean woken = true;

        private volatile boolean failing;

        /** This watch's monitor also keeps ticks from overlapping. */
        @GuardedBy("this")
        private long dueOnClock;

        Watch(PoolClock clock, Watched pool, boolean isKey) {
            this.clock = clock;
            this.pool = pool;
            this.isKey = isKey;
        }

        /** Starts the ticks, unless they have started or been cancelled. */
        public void start() {
            synchronized (LOCK) {
                if (cancelled || registration.chain() != null) {
                    return;
                }
                if (thread == null) {
                    Thread started = PoolThreads.detachedDaemon("millpond-monitor", Monitor::run);
                    started.start();
                    thread = started;
                    expected = elapsed();
                }
                pausedSeen = pausedTotal;
                schedule(elapsed() / STEP_NANOS);
                WATCHES.add(registration);
                LockSupport.unpark(thread);
            }
        }

        /** Asks for a tick as soon as possible. */
        public void wake() {
            if (!woken) {
                synchronized (LOCK) {
                    if (onWheel.chain() != null) {
                        schedule(elapsed() / STEP_NANOS);
                    }
                    woken = true;
                    LockSupport.unpark(thread);
                }
            }
        }

        /** Tells whether the last tick threw, which a pool's health must show. */
        public boolean isFailing() {
            return failing;
        }

        /** Ends the ticks, though one may be in progress; for the last pool, waits for the monitor's thread to end. */
        public void cancel() {
            Thread ending = null;
            synchronized (LOCK) {
                cancelled = true;
                onWheel.remove();
                registration.remove();
                if (WATCHES.size() == 0) {
                    ending = thread;
                    thread = null;
                }
            }
            if (ending != null && ending != Thread.currentThread()) {
                LockSupport.unpark(ending);
                PoolThreads.join(ending, System.nanoTime() + PAUSE_NANOS);
            }
        }

        @GuardedBy("LOCK")
        private void schedule(long step) {
            (isKey ? KEYS : POOLS).add(onWheel, step);
            dueStep = step;
        }

        @GuardedBy("LOCK")
        private void reschedule(long now, long sleep) {
            if (registration.chain() != null) {
                schedule(woken && !failing ? now / STEP_NANOS : stepAfter(now, sleep));
            }
        }

        /** Rounds the longer sleeps down to a grid, so that pools share a wake-up. */
        private static long stepAfter(long now, long sleep) {
            long time = now + sleep;
            if (sleep < Watched.USUAL_TICK) {
                return time / STEP_NANOS + (sleep == Watched.URGENT_TICK ? 0 : 1);
            }
            return (time - time % (sleep < Watched.QUIET_TICK ? Watched.USUAL_TICK : Watched.QUIET_TICK)) / STEP_NANOS;
        }

        private synchronized long tickOnOwnClock(boolean evenIfEarly) {
            try {
                long now = clock.now();
                if (evenIfEarly || woken || failing || now - dueOnClock >= 0) {
                    dueOnClock = now + tick(now, 0);
                }
                return dueOnClock - now;
            } catch (Throwable failure) {
                noteFailure(failure);
                return Watched.USUAL_TICK;
            }
        }

        /** Returns the time to the next tick. {@code pausedNanos} must count every pause before {@code now}. */
        private synchronized long tick(long now, long pausedNanos) {
            try {
                woken = false;
                long next = pool.tick(now, pausedNanos);
                if (failing) {
                    failing = false;
                    woken = true; // The pool's health changes only now, and its next tick reports that.
                }
                return next;
            } catch (Throwable failure) {
                noteFailure(failure);
                return Watched.USUAL_TICK;
            }
        }

        private void noteFailure(Throwable failure) {
            try {
                if (!failing) {
                    failing = true;
                    pool.tickFailed(failure);
                }
            } catch (Throwable unreported) {
                // The heap is full. The other pools still need the monitor, and this one's health shows the failure.
            }
        }
    }
}
