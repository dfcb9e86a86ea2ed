package dev.millpond.benchmarks.drill;

import java.util.Locale;

/** A measured time. */
record Seconds(double value) {
    /** Longer than the ten seconds that a drill waits. */
    static final Seconds NEVER = new Seconds(Double.POSITIVE_INFINITY);

    static Seconds of(long nanos) {
        return new Seconds(nanos / 1e9);
    }

    static Seconds since(long nanoTime) {
        return of(System.nanoTime() - nanoTime);
    }

    @Override
    public String toString() {
        return Double.isInfinite(value) ? "over 10 s" : String.format(Locale.ROOT, "%.2f s", value);
    }
}
