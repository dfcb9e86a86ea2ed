package dev.millpond.benchmarks.load;

import java.util.concurrent.atomic.LongAdder;

/** Counts finished work. */
public final class Meter {
    private final LongAdder finished = new LongAdder();

    public void mark() {
        finished.increment();
    }

    /** Waits for the given time, and returns the rate at which work finished in it. */
    public double perSecondOver(long millis) throws InterruptedException {
        long before = finished.sum();
        long startedAt = System.nanoTime();
        Thread.sleep(millis);
        return (finished.sum() - before) * 1e9 / (System.nanoTime() - startedAt);
    }
}
