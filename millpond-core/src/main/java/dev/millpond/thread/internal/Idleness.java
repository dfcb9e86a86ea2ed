package dev.millpond.thread.internal;

import dev.millpond.thread.ThreadPoolStats;
import java.util.List;
import java.util.function.Supplier;

/** Waits until several pools are idle at once. It polls, so that tasks pay nothing for it. */
public final class Idleness {
    private static final long POLL_MILLIS = 10;

    private Idleness() {}

    /** Returns false if the real time {@code nanos} passes first. */
    public static boolean await(Supplier<List<ThreadPoolStats>> pools, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        // Two looks must agree, since a task may move from a pool that is yet to be seen to one that has been.
        for (long before = -1, now; (now = tasksEndedIfIdle(pools.get())) < 0 || now != before; before = now) {
            if (System.nanoTime() - start >= nanos) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    /** Returns -1 if any pool has a task. */
    private static long tasksEndedIfIdle(List<ThreadPoolStats> pools) {
        long ended = 0;
        for (ThreadPoolStats pool : pools) {
            if (pool.active() > 0 || pool.queued() > 0) {
                return -1;
            }
            ended += pool.completed() + pool.failed() + pool.cancelled() + pool.timedOut();
        }
        return ended;
    }
}
