package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import org.jspecify.annotations.Nullable;

/** Sums samples over a stretch of time that is long enough to compare with another. */
final class Epoch {
    private static final int FEWEST_COMPLETIONS = 32;
    private static final int ENOUGH_COMPLETIONS = 256;
    private static final long SHORTEST_NANOS = 200_000_000;
    private static final long LONGEST_NANOS = 1_000_000_000;

    /**
     * What an epoch saw.
     *
     * @param busy the mean number lent
     * @param completions the leases that ended
     * @param nanos its length
     * @param queued whether borrowers waited for most of it
     */
    record Reading(double busy, long completions, long nanos, boolean queued) {
        boolean hasEnoughCompletions() {
            return completions >= FEWEST_COMPLETIONS;
        }

        double perSecond() {
            return 1e9 * (double) completions / (double) nanos;
        }

        /** The mean length of a lease, by Little's law. */
        double holdNanos() {
            return busy * (double) nanos / (double) Math.max(1, completions);
        }

        /**
         * Whether this size is worth having over a smaller one: 50% more resources must get 6% more done. It compares
         * the lengths of leases, because throughput also changes with the rate of arrivals.
         */
        boolean beats(Reading smaller) {
            if (smaller.queued && smaller.perSecond() < 0.85 * perSecond()) {
                return true;
            }
            return holdNanos() / smaller.holdNanos() < Math.pow(Math.max(1.25, busy / smaller.busy), 0.85);
        }

        @Override
        public String toString() {
            return Math.round(busy) + " in use served " + Math.round(perSecond()) + " a second";
        }
    }

    private boolean started;
    private long startedAt;
    private long completionsAtStart;
    private long previousAt;
    private int previousBusy;
    private boolean wasQueued;
    private double busyNanos;
    private long queuedNanos;

    void restart(LoadSample sample) {
        started = true;
        startedAt = sample.nanoTime();
        previousAt = startedAt;
        completionsAtStart = sample.completions();
        previousBusy = sample.busy();
        wasQueued = sample.waiting() > 0;
        busyNanos = 0;
        queuedNanos = 0;
    }

    /** Adds a sample. If that ends the epoch, returns its reading and starts the next. */
    @Nullable
    Reading add(LoadSample sample) {
        if (!started) {
            restart(sample);
        }
        long step = sample.nanoTime() - previousAt;
        previousAt = sample.nanoTime();
        // Each step counts at the previous sample's values: a new waiter triggers a sample, so this one is biased.
        busyNanos += (double) previousBusy * step;
        previousBusy = sample.busy();
        queuedNanos += wasQueued ? step : 0;
        wasQueued = sample.waiting() > 0;
        long length = sample.nanoTime() - startedAt;
        long completions = sample.completions() - completionsAtStart;
        if (length < (completions >= ENOUGH_COMPLETIONS ? SHORTEST_NANOS : LONGEST_NANOS)) {
            return null;
        }
        Reading reading = new Reading(busyNanos / length, completions, length, queuedNanos > length / 2);
        restart(sample);
        return reading;
    }
}
