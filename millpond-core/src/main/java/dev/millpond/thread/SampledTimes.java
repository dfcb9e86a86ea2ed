package dev.millpond.thread;

import java.time.Duration;

/**
 * Times since a pool started. A lightly loaded pool times every task; a busy one times one in 256 and scales it up.
 *
 * @param count how many tasks the samples stand for
 * @param total the estimated sum of those tasks' times
 * @param longest the longest time sampled
 */
public record SampledTimes(long count, Duration total, Duration longest) {
    /** Returns the mean time, or zero before the first sample. */
    public Duration mean() {
        return count == 0 ? Duration.ZERO : total.dividedBy(count);
    }
}
