package dev.millpond.cli.shell;

import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Collects times from many threads. */
public final class Latencies {
    /** The precision of every histogram, in significant digits. */
    public static final int DIGITS = 2;

    private final Recorder recorder = new Recorder(DIGITS);

    /** Records the time since a reading of {@link System#nanoTime()}. */
    public void recordSince(long start) {
        recorder.recordValue(System.nanoTime() - start);
    }

    /** Returns the times recorded since the last call, in nanoseconds. */
    public Histogram take() {
        return recorder.getIntervalHistogram();
    }

    /** Returns a percentile in milliseconds, or 0 if there are no times. */
    public static double millisAt(double percentile, Histogram times) {
        return times.getValueAtPercentile(percentile) / 1e6;
    }
}
