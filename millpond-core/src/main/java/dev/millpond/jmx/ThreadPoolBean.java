package dev.millpond.jmx;

import dev.millpond.monitor.SizeChange;
import dev.millpond.thread.ThreadPool;

/** Answers JMX from a thread pool. */
final class ThreadPoolBean implements ThreadPoolMXBean {
    private final ThreadPool pool;

    ThreadPoolBean(ThreadPool pool) {
        this.pool = pool;
    }

    @Override
    public String getName() {
        return pool.name();
    }

    @Override
    public String getHealth() {
        return pool.health().name();
    }

    @Override
    public int getMinThreads() {
        return pool.stats().minThreads();
    }

    @Override
    public int getMaxThreads() {
        return pool.stats().maxThreads();
    }

    @Override
    public int getLimit() {
        return pool.stats().limit();
    }

    @Override
    public int getThreads() {
        return pool.stats().threads();
    }

    @Override
    public int getActive() {
        return pool.stats().active();
    }

    @Override
    public int getStuck() {
        return pool.stats().stuck();
    }

    @Override
    public int getQueued() {
        return pool.stats().queued();
    }

    @Override
    public int getQueueCapacity() {
        return pool.stats().queueCapacity();
    }

    @Override
    public long getCompleted() {
        return pool.stats().completed();
    }

    @Override
    public long getFailed() {
        return pool.stats().failed();
    }

    @Override
    public long getCancelled() {
        return pool.stats().cancelled();
    }

    @Override
    public long getTimedOut() {
        return pool.stats().timedOut();
    }

    @Override
    public long getRefused() {
        return pool.stats().refused();
    }

    @Override
    public long getRanOnCaller() {
        return pool.stats().ranOnCaller();
    }

    @Override
    public long getCrashes() {
        return pool.stats().crashes();
    }

    @Override
    public long getMeanQueueWaitMicros() {
        return pool.stats().queueWait().mean().toNanos() / 1000;
    }

    @Override
    public long getMeanRunTimeMicros() {
        return pool.stats().runTime().mean().toNanos() / 1000;
    }

    @Override
    public String getLastSizeChange() {
        return pool.stats().lastSizeChange().map(SizeChange::toString).orElse("");
    }

    @Override
    public void resize(int min, int max) {
        pool.resize(min, max);
    }
}
