package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.Clocks;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.internal.TaskQueue.Offer;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets tasks into the queue, and deals with those that overflow. A pool is full only when it holds
 * {@code queueCapacity + maxThreads} tasks, so a task is never refused while another worker could be had for it.
 */
final class Admission {
    private final Parts pool;
    private final TaskQueue queue;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition room = lock.newCondition();

    /** Submitters that wait for room. Written under lock. */
    private volatile int waiters;

    Admission(Parts pool) {
        this.pool = pool;
        this.queue = pool.queue;
    }

    /** Accepts a {@link Job} or a plain Runnable, or throws. */
    void admit(Object task, Limits limits) {
        int weight = pool.timing.weight(queue.roughTail());
        Object item = weight == 0 ? task : new Timing.Sample(task, pool.clock.nanoTime(), weight);
        if (waiters == 0 && queue.offer(item, limits.capacity()) == Offer.ACCEPTED) {
            pool.crew.taskWaits();
        } else {
            overflow(item, limits);
        }
    }

    private void overflow(Object item, Limits limits) {
        Offer offer = waiters == 0 ? squeezeIn(item) : Offer.FULL;
        String why = "is full";
        if (offer == Offer.FULL) {
            switch (limits.settings().get(ThreadPoolSettings.OVERFLOW)) {
                case REFUSE -> offer = waiters == 0 ? offer : squeezeIn(item);
                case WAIT -> {
                    long timeout = limits.settings().nanos(ThreadPoolSettings.OVERFLOW_TIMEOUT);
                    offer = awaitRoom(item, timeout);
                    why = offer == Offer.FULL ? "was still full after " + Clocks.describe(timeout) : why;
                }
                case CALLER_RUNS -> {
                    CallerRunner.runHere(pool, Timing.unwrap(item));
                    return;
                }
            }
        }
        if (offer != Offer.ACCEPTED) {
            throw refusal(offer == Offer.CLOSED ? "is shut down" : why);
        }
        pool.sizer.relieveQueue();
    }

    /** Offers an item beyond the queue's capacity, for as many tasks as there are workers to be had. */
    private Offer squeezeIn(Object item) {
        discardDead();
        Limits limits = pool.limits;
        long gone = pool.crew.census().ended() + pool.ledger.removed.sum();
        return queue.offerBelow(item, gone + limits.capacity() + limits.max());
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under lock.
    private Offer awaitRoom(Object item, long timeout) {
        long start = pool.clock.nanoTime();
        lock.lock();
        try {
            // A newcomer goes behind those who wait already.
            boolean myTurn = waiters++ == 0;
            pool.supervisor.noteWait();
            while (true) {
                long left = timeout - (pool.clock.nanoTime() - start);
                Offer offer = myTurn || left <= 0 || pool.lifecycle.isClosing() ? squeezeIn(item) : Offer.FULL;
                if (offer != Offer.FULL || left <= 0) {
                    return offer;
                }
                room.awaitNanos(Clocks.sleepFor(pool.clock, left));
                myTurn = true;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            RejectedExecutionException refusal = refusal("is full, and the wait for room was interrupted");
            refusal.initCause(e);
            throw refusal;
        } finally {
            waiters--;
            room.signal();
            lock.unlock();
        }
    }

    /** Lets the longest waiting submitter try again; it passes the turn on when it leaves. */
    void roomMade() {
        if (waiters > 0) {
            lock.lock();
            try {
                room.signal();
            } finally {
                lock.unlock();
            }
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
