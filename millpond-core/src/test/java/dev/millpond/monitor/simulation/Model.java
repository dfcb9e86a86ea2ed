package dev.millpond.monitor.simulation;

import java.util.function.IntToDoubleFunction;

/**
 * A pool's settings and the machine behind it. Times are milliseconds.
 *
 * @param timeout how long a borrower waits, or 0 for ever
 * @param cores the cores that a thread pool really gets, or 0 for a resource pool
 * @param speed how fast each of so many concurrent jobs runs
 */
record Model(int min, int max, int initial, double creation, double timeout, int cores, IntToDoubleFunction speed) {
    /** The cores that a thread pool is told it has. */
    static final int CORES = 8;

    static final Model RESOURCE = resource(1, 128, 50, 5000);

    /** Throughput peaks near 16 concurrent jobs. */
    static final Model KNEE = new Model(1, 128, 1, 50, 5000, 0, k -> 1 / (1 + 0.02 * (k - 1) + 0.004 * k * (k - 1)));

    static final Model THREAD = threads(CORES);

    static Model resource(int min, int max, double creation, double timeout) {
        return new Model(min, max, min, creation, timeout, 0, k -> 1);
    }

    /** Each doubling of runnable tasks past the cores costs 5%. */
    static Model threads(int cores) {
        return new Model(1, 256, CORES, 0.2, 0, cores, k -> {
            double crowding = (double) k / cores;
            return k <= cores ? 1 : 1 / crowding / (1 + 0.05 * Math.log(crowding) / Math.log(2));
        });
    }
}
