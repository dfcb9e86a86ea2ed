package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.thread.Overflow;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.internal.TaskQueue.Offer;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets tasks into the queue or their key's line, and deals with those that overflow. A pool is full only when it holds
 * {@code queueCapacity + maxThreads} tasks, so a task is never refused while another worker could be had for it. No
 * worker can help one that waits behind its key, so only {@code queueCapacity} of those get in.
 */
final class Admission {
    private final Engine engine;
    private final Lines lines;
    private final WaitingSubmitters waiting;
    private final EndlessTasks endless;
    private final TaskServices services;
    private final Places places;
    private final Timing timing;
    private final Reports reports;

    Admission(
            Engine engine,
            Lines lines,
            WaitingSubmitters waiting,
            EndlessTasks endless,
            TaskServices services,
            Reports reports) {
        this.engine = engine;
        this.lines = lines;
        this.waiting = waiting;
        this.endless = endless;
        this.services = services;
        this.places = services.places();
        this.timing = services.timing();
        this.reports = reports;
    }

    void admitManaged(ManagedJob<?> job, @Nullable Object key) {
        job.place = places;
        admit(job, key, engine.limits());
        services.deadlines().enterQueue(job);
        if (job.endless) {
            endless.add(job);
            // A shutdown that began meanwhile may have missed it.
            if (engine.isShutdown()) {
                job.cancel(true);
            }
        }
    }

    <T extends @Nullable Object> Job<T> admitJob(Job<T> job, @Nullable Object key, Limits limits) {
        job.place = places;
        admit(job, key, limits);
        return job;
    }

    /** Accepts a task, or throws. */
    void admit(Object task, @Nullable Object key, Limits limits) {
        int weight = timing.weight(places.roughPosition());
        Object item =
                weight == 0 ? task : new Timing.Sample(task, services.clock().now(), weight);
        Offer offer = Offer.FULL;
        if (waiting.isEmpty()) {
            offer = offerBelow(item, key, places.roomBelow(limits.capacity()), limits);
            if (offer == Offer.FULL) {
                places.lookAgain();
                offer = offerBelow(item, key, places.roomBelow(limits.capacity()), limits);
            }
        }
        if (offer == Offer.ACCEPTED) {
            engine.taskWaits();
        } else if (offer != Offer.JOINED) {
            overflow(item, key, limits);
        }
    }

    private Offer offerBelow(Object item, @Nullable Object key, long bound, Limits limits) {
        if (engine.isShutdown()) {
            return Offer.CLOSED;
        }
        return key == null ? places.offerBelow(item, bound) : lines.offerBelow(key, item, bound, limits.capacity());
    }

    private void overflow(Object item, @Nullable Object key, Limits limits) {
        Overflow overflow = limits.settings().get(ThreadPoolSettings.OVERFLOW);
        Object task = Timing.unwrap(item);
        // On its caller, such a task would jump its key's order, or never return.
        if (overflow == Overflow.CALLER_RUNS && (key != null || (task instanceof ManagedJob<?> job && job.endless))) {
            overflow = Overflow.WAIT;
        }
        boolean mayWait = overflow == Overflow.WAIT;
        Offer offer = mayWait && !waiting.isEmpty() ? Offer.FULL : offerUnlessFull(item, key);
        if (offer.isFull() && mayWait) {
            offer = awaitRoom(item, key, limits.settings().nanos(ThreadPoolSettings.OVERFLOW_TIMEOUT));
        }
        if (offer == Offer.CLOSED) {
            throw refusal("is shut down");
        } else if (!offer.isFull()) {
            engine.requestReview();
        } else if (overflow == Overflow.CALLER_RUNS) {
            runOnCaller(task);
        } else {
            throw refusal(offer == Offer.FULL ? "is full" : "is full of tasks that wait behind others of their key");
        }
    }

    /**
     * Offers an item until it gets in, or the pool is proved full. An offer can fail just because other tasks came and went
     * after the bound was read. So the proof is a position, read before the bound, that had reached it already.
     */
    private Offer offerUnlessFull(Object item, @Nullable Object key) {
        while (true) {
            long position = places.position();
            long bound = engine.fullAt(position);
            Offer offer = offerBelow(item, key, bound, engine.limits());
            if (offer != Offer.FULL || position >= bound) {
                return offer;
            }
        }
    }

    private Offer awaitRoom(Object item, @Nullable Object key, long timeout) {
        PoolClock clock = services.clock();
        long start = clock.now();
        WaitingSubmitters.Place place = new WaitingSubmitters.Place();
        try {
            waiting.join(place);
            for (boolean aside = false; ; ) {
                Offer offer = aside || waiting.isFirst(place) ? offerUnlessFull(item, key) : Offer.FULL;
                if (!offer.isFull()) {
                    return offer;
                }
                if (offer == Offer.LINES_FULL && !aside) {
                    waiting.stepAside(place);
                    aside = true;
                }
                long left = timeout - (clock.now() - start);
                if (left <= 0) {
                    throw refusal("was still full after " + PoolClock.describe(timeout));
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw refusal("is full, and the wait for room was interrupted");
                }
                // Of those aside only the first is woken, though any one's key may come free. So each also polls, after
                // as long as it has waited so far: from 10 ms to 1 s.
                long pause = Math.max(Watched.URGENT_TICK, Math.min(timeout - left, Watched.QUIET_TICK));
                LockSupport.parkNanos(this, clock.sleepFor(aside ? Math.min(left, pause) : left));
            }
        } finally {
            place.finished = true;
            waiting.leave(place);
        }
    }

    private void runOnCaller(Object task) {
        CallerRunner runner = new CallerRunner(services);
        try {
            if (!engine.callerStarts(runner.taskThread)) {
                throw refusal("is shut down");
            }
            runner.runOrThrow(task);
        } finally {
            runner.taskThread.finished = true;
            engine.callerEnded(runner.taskThread);
        }
    }

    RejectedExecutionException timerRefusal() {
        return refusal(
                engine.isShutdown()
                        ? "is shut down"
                        : "has as many timers as maxTimers allows ("
                                + engine.limits().timers() + "); cancel those that are no longer needed, or raise it");
    }

    private RejectedExecutionException refusal(String why) {
        services.counters().refused.incrementAndGet();
        return new RejectedExecutionException("Thread pool " + reports.name() + " " + why + ": " + reports.state());
    }
}
