package dev.millpond.cli.demo;

import java.time.Duration;

/**
 * The shape of the traffic over time: quiet, a peak with an outage in its middle, and quiet again. Rates are set by how
 * many connections they keep busy, so a slow query gets fewer requests and the same shape.
 *
 * @param seconds its length
 * @param requestTime how long one request holds a connection
 */
record Wave(int seconds, Duration requestTime) {
    static final int PEAK_CONNECTIONS = 12;
    private static final int QUIET_CONNECTIONS = 1;

    // Moments, in thirtieths of the length.
    private static final double PARTS = 30;
    private static final double RISE = 4;
    private static final double RISEN = 7;
    private static final double STOP = 12;
    private static final double RESTART = 15;
    private static final double FALL = 20;
    private static final double FALLEN = 22;

    /** Returns the pools' idle time for a wave of this length: short enough that they shrink well before its end. */
    static Duration idleTime(int seconds) {
        return Duration.ofMillis(seconds * 1000L / 12);
    }

    /** Returns the requests a second at a moment. */
    double rateAt(double second) {
        double part = second / seconds * PARTS;
        double height = ramp(part, RISE, RISEN) - ramp(part, FALL, FALLEN);
        double connections = QUIET_CONNECTIONS + height * (PEAK_CONNECTIONS - QUIET_CONNECTIONS);
        return connections * 1e9 / requestTime.toNanos();
    }

    boolean isPeakAt(double second) {
        double part = second / seconds * PARTS;
        return part > RISE && part < FALLEN;
    }

    double stopSecond() {
        return seconds * STOP / PARTS;
    }

    double restartSecond() {
        return seconds * RESTART / PARTS;
    }

    private static double ramp(double part, double from, double to) {
        return Math.max(0, Math.min(1, (part - from) / (to - from)));
    }
}
