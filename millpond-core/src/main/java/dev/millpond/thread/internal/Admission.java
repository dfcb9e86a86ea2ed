package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.thread.Overflow;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.internal.TaskQueue.Offer;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets tasks into the queue, and deals with those that overflow. A pool is full only when it holds
 * {@code queueCapacity + maxThreads} tasks, so a task is never refused while another worker could be had for it.
 */
final class Admission {
    private final Engine engine;
    private final TaskQueue queue;
    private final WaitingSubmitters waiting;
    private final TaskServices services;
    private final Timing timing;
    private final Reports reports;

    Admission(Engine engine, TaskQueue queue, WaitingSubmitters waiting, TaskServices services, Reports reports) {
        this.engine = engine;
        this.queue = queue;
        this.waiting = waiting;
        this.services = services;
        this.timing = services.timing();
        this.reports = reports;
    }

    /** Accepts a {@link Job} or a plain Runnable, or throws. */
    void admit(Object task, Limits limits) {
        int weight = timing.weight(queue.roughTail());
        Object item =
                weight == 0 ? task : new Timing.Sample(task, services.clock().now(), weight);
        if (waiting.isEmpty() && queue.offer(item, limits.capacity()) == Offer.ACCEPTED) {
            engine.taskWaits();
        } else {
            overflow(item, limits);
        }
    }

    private void overflow(Object item, Limits limits) {
        Overflow overflow = limits.settings().get(ThreadPoolSettings.OVERFLOW);
        boolean mayWait = overflow == Overflow.WAIT;
        Offer offer = mayWait && !waiting.isEmpty() ? Offer.FULL : offerUnlessFull(item);
        if (offer == Offer.FULL && mayWait) {
            offer = awaitRoom(item, limits.settings().nanos(ThreadPoolSettings.OVERFLOW_TIMEOUT));
        }
        if (offer == Offer.ACCEPTED) {
            engine.requestReview();
        } else if (offer == Offer.FULL && overflow == Overflow.CALLER_RUNS) {
            runOnCaller(Timing.unwrap(item));
        } else {
            throw refusal(offer == Offer.CLOSED ? "is shut down" : "is full");
        }
    }

    /** Other tasks come and go meanwhile, so only a tail that was read before the bound proves that the pool is full. */
    private Offer offerUnlessFull(Object item) {
        while (true) {
            long tail = queue.tail();
            long bound = engine.fullAt();
            Offer offer = queue.offerBelow(item, bound);
            if (offer != Offer.FULL || tail >= bound) {
                return offer;
            }
        }
    }

    private Offer awaitRoom(Object item, long timeout) {
        PoolClock clock = services.clock();
        long start = clock.now();
        WaitingSubmitters.Place place = new WaitingSubmitters.Place();
        try {
            waiting.join(place);
            while (true) {
                Offer offer = waiting.isFirst(place) ? offerUnlessFull(item) : Offer.FULL;
                if (offer != Offer.FULL) {
                    return offer;
                }
                long left = timeout - (clock.now() - start);
                if (left <= 0) {
                    throw refusal("was still full after " + PoolClock.describe(timeout));
                }
                if (Thread.currentThread().isInterrupted()) {
                    throw refusal("is full, and the wait for room was interrupted");
                }
                LockSupport.parkNanos(this, clock.sleepFor(left));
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

    private RejectedExecutionException refusal(String why) {
        services.counters().refused.incrementAndGet();
        return new RejectedExecutionException("Thread pool " + reports.name() + " " + why + ": " + reports.state());
    }
}
