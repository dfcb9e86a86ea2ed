package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;

/** The recent rates at which work joins a queue and is served. It starts afresh with each queue. */
final class QueueRates {
    private static final double MEMORY_NANOS = 30e6;

    private long previousAt;
    private long previousCompletions;
    private int previousWaiting;

    // Sums over the life of the queue, in which older samples weigh less.
    private double nanos;
    private double busyNanos;
    private double served;
    private double arrived;

    void add(LoadSample sample) {
        if (previousWaiting == 0 || sample.waiting() == 0) {
            nanos = 0;
            busyNanos = 0;
            served = 0;
            arrived = 0;
        } else {
            double elapsed = (double) (sample.nanoTime() - previousAt);
            double weight = Math.exp(-elapsed / MEMORY_NANOS);
            long completed = sample.completions() - previousCompletions;
            nanos = weight * nanos + elapsed;
            busyNanos = weight * busyNanos + elapsed * sample.busy();
            served = weight * served + completed;
            arrived = weight * arrived + completed + sample.waiting() - previousWaiting;
        }
        previousAt = sample.nanoTime();
        previousCompletions = sample.completions();
        previousWaiting = sample.waiting();
    }

    /** Returns, by Little's law, the size that would keep up with arrivals and clear the queue in the given time. */
    double sizeToClear(double withinNanos) {
        if (nanos == 0 || served == 0) {
            return 0;
        }
        return (arrived / nanos + previousWaiting / Math.max(1, withinNanos)) * busyNanos / served;
    }
}
