package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.thread.Overflow;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.internal.TaskQueue.Offer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets tasks into the queue, and deals with those that overflow. A pool is full only when it holds
 * {@code queueCapacity + maxThreads} tasks, so a task is never refused while another worker could be had for it.
 */
final class Admission {
    private final Parts pool;
    private final TaskQueue queue;

    /** Submitters that wait for room. Only the first tries to get in, and wakes the next as it leaves. */
    private final Queue<Thread> waiters = new ConcurrentLinkedQueue<>();

    /** How many there are, which is quicker to ask. */
    private final AtomicInteger waiterCount = new AtomicInteger();

    Admission(Parts pool) {
        this.pool = pool;
        this.queue = pool.queue;
    }

    /** Accepts a {@link Job} or a plain Runnable, or throws. */
    void admit(Object task, Limits limits) {
        int weight = pool.timing.weight(queue.roughTail());
        Object item = weight == 0 ? task : new Timing.Sample(task, pool.clock.nanoTime(), weight);
        if (waiterCount.get() == 0 && queue.offer(item, limits.capacity()) == Offer.ACCEPTED) {
            pool.crew.taskWaits();
        } else {
            overflow(item, limits);
        }
    }

    private void overflow(Object item, Limits limits) {
        Overflow overflow = limits.settings().get(ThreadPoolSettings.OVERFLOW);
        Offer offer = overflow == Overflow.WAIT
                ? awaitRoom(item, limits.settings().nanos(ThreadPoolSettings.OVERFLOW_TIMEOUT))
                : squeezeIn(item);
        if (offer == Offer.ACCEPTED) {
            pool.sizer.relieveQueue();
        } else if (offer == Offer.FULL && overflow == Overflow.CALLER_RUNS) {
            if (!pool.lifecycle.runOnCaller(Timing.unwrap(item))) {
                throw refusal("is shut down");
            }
        } else {
            throw refusal(offer == Offer.CLOSED ? "is shut down" : "is full");
        }
    }

    /** Offers an item beyond the queue's capacity, for as many tasks as there are workers to be had. */
    private Offer squeezeIn(Object item) {
        discardDead();
        Limits limits = pool.limits;
        long gone = pool.crew.census().ended() + pool.ledger.removed.sum();
        return queue.offerBelow(item, gone + limits.capacity() + limits.max());
    }

    private Offer awaitRoom(Object item, long timeout) {
        long start = pool.clock.nanoTime();
        Thread me = Thread.currentThread();
        waiters.add(me);
        waiterCount.incrementAndGet();
        try {
            while (true) {
                Offer offer = waiters.peek() == me ? squeezeIn(item) : Offer.FULL;
                if (offer != Offer.FULL) {
                    return offer;
                }
                long left = timeout - (pool.clock.nanoTime() - start);
                if (left <= 0) {
                    throw refusal("was still full after " + PoolClock.describe(timeout));
                }
                if (me.isInterrupted()) {
                    throw refusal("is full, and the wait for room was interrupted");
                }
                LockSupport.parkNanos(this, PoolClock.of(pool.clock).sleepFor(left));
            }
        } finally {
            waiters.remove(me);
            waiterCount.decrementAndGet();
            roomMade();
        }
    }

    /** Lets the longest waiting submitter try again. */
    void roomMade() {
        if (waiterCount.get() > 0) {
            LockSupport.unpark(waiters.peek());
        }
    }

    /** Frees the places of cancelled and expired tasks at the head of the queue. */
    void discardDead() {
        for (Object item; (item = queue.pollIf(Admission::isDead)) != null; ) {
            if (Timing.unwrap(item) instanceof Job<?> job) {
                pool.deadlines.forget(job);
                pool.ledger.discarded(job);
                pool.ledger.removed.increment();
            }
        }
    }

    private static boolean isDead(Object item) {
        return Timing.unwrap(item) instanceof Job<?> job && job.isDone();
    }

    private RejectedExecutionException refusal(String why) {
        pool.ledger.refused.increment();
        return new RejectedExecutionException("Thread pool " + pool.name + " " + why + ": " + Reports.state(pool));
    }
}
