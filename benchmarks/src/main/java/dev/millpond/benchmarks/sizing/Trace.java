package dev.millpond.benchmarks.sizing;

import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.SizeChange;

/** Prints size changes, if it is switched on. */
final class Trace implements PoolListener {
    private final long startedAt = System.nanoTime();
    private final boolean on;

    Trace(boolean on) {
        this.on = on;
    }

    @Override
    public void onResize(String pool, SizeChange change) {
        if (on) {
            System.err.printf("%7.2f s  %s%n", (System.nanoTime() - startedAt) / 1e9, change);
        }
    }
}
