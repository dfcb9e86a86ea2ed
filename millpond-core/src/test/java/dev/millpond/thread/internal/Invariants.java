package dev.millpond.thread.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolStats;

/** What must hold of every thread pool, whatever a test did to it. */
public final class Invariants {
    private Invariants() {}

    /** Checks what holds at any moment. */
    public static void checkRunning(ThreadPool threads) {
        WorkerPool pool = (WorkerPool) threads;
        Census census = pool.engine.census();
        assertThat(census.workers()).doesNotHaveDuplicates();
        assertThat(census.awake()).as("awake").isBetween(0, census.workers().size());
        assertThat(census.busy()).as("busy").isBetween(0, census.awake());
        assertThat(census.limit()).as("limit").isPositive();
        assertThat(census.completed()).isLessThanOrEqualTo(pool.queue.head());
        assertThat(pool.signals.searchers()).as("searchers").isNotNegative();
    }

    /** Checks that nothing is left, and that each accepted task has exactly one outcome. */
    public static void checkTerminated(ThreadPool threads) {
        WorkerPool pool = (WorkerPool) threads;
        checkNothingIsLeft(pool);
        ThreadPoolStats stats = pool.stats();
        assertThat(stats.completed() + stats.failed() + stats.cancelled() + stats.timedOut())
                .as("outcomes in %s", stats)
                .isEqualTo(pool.queue.tail() + stats.ranOnCaller());
    }

    static void checkNothingIsLeft(WorkerPool pool) {
        Limits limits = pool.engine.limits();
        assertThat(pool.queue.isDrained()).as("drained").isTrue();
        assertThat(pool.engine.census().threads()).as("workers").isZero();
        assertThat(pool.signals.searchers()).as("searchers").isZero();
        assertThat(pool.engine.fullAt() - pool.queue.tail())
                .as("free places")
                .isEqualTo((long) limits.capacity() + limits.max());
    }
}
