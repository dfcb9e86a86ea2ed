package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import org.jspecify.annotations.Nullable;

/** Sums samples over a stretch of time that is long enough to compare with another. */
final class Epoch {
    private static final int ENOUGH_COMPLETIONS = 256;
    private static final long SHORTEST_NANOS = 100_000_000;
    private static final long LONGEST_NANOS = 1_000_000_000;

    /**
     * What an epoch saw.
     *
     * @param busy the mean number lent
     * @param holdNanos the mean length of a lease, by Little's law
     * @param completions the leases that ended
     * @param queued whether borrowers waited for most of the time
     */
    record Reading(double busy, double holdNanos, long completions, boolean queued) {
        long perSecond() {
            return Math.round(busy / holdNanos * 1e9);
        }
    }

    private long startedAt;
    private long completionsAtStart;
    private long previousAt;
    private double busyNanos;
    private long queuedNanos;

    void restart(LoadSample sample) {
        startedAt = sample.nanoTime();
        previousAt = startedAt;
        completionsAtStart = sample.completions();
        busyNanos = 0;
        queuedNanos = 0;
    }

    /** Adds a sample. If that ends the epoch, returns its reading and starts the next. */
    @Nullable
    Reading add(LoadSample sample) {
        long step = sample.nanoTime() - previousAt;
        previousAt = sample.nanoTime();
        busyNanos += (double) sample.busy() * step;
        queuedNanos += sample.waiting() > 0 ? step : 0;
        long length = sample.nanoTime() - startedAt;
        long completions = sample.completions() - completionsAtStart;
        if (length < (completions >= ENOUGH_COMPLETIONS ? SHORTEST_NANOS : LONGEST_NANOS)) {
            return null;
        }
        Reading reading = new Reading(
                busyNanos / length, busyNanos / Math.max(1, completions), completions, queuedNanos > length / 2);
        restart(sample);
        return reading;
    }
}
