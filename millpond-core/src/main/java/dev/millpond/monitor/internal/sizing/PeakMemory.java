package dev.millpond.monitor.internal.sizing;

/**
 * The highest value of a sliding window, in constant space. Each tenth of the window keeps its highest value and when
 * that was last seen, so the peak expires on time. A lower value in the same tenth is lost with it.
 */
final class PeakMemory {
    private static final int SPANS = 10;

    // A ring, with one span more than the window so that none is reused before it has expired.
    private final int[] peaks = new int[SPANS + 1];
    private final long[] seenAt = new long[SPANS + 1];
    private int current;
    private long currentSince;

    /** Notes a value; times must not go back. */
    void record(int value, long time, long window) {
        if (value == 0) {
            return;
        }
        if (peaks[current] == 0 || time - currentSince >= window / SPANS) {
            current = (current + 1) % peaks.length;
            currentSince = time;
            peaks[current] = 0;
        }
        if (value >= peaks[current]) {
            peaks[current] = value;
            seenAt[current] = time;
        }
    }

    int highest(long now, long window) {
        int highest = 0;
        for (int i = 0; i < peaks.length; i++) {
            if (now - seenAt[i] < window) {
                highest = Math.max(highest, peaks[i]);
            }
        }
        return highest;
    }
}
