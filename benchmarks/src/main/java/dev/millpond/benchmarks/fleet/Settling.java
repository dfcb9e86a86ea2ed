package dev.millpond.benchmarks.fleet;

import java.util.IntSummaryStatistics;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** When a fleet has settled, and how long that took. */
final class Settling {
    private static final int MOST_SECONDS = 20;

    private Settling() {}

    /** Tells whether busy pools of these sizes are within one of each other, and use just the budget. */
    static boolean isEven(IntStream sizes, int budget) {
        IntSummaryStatistics all = sizes.summaryStatistics();
        return all.getMax() - all.getMin() <= 1 && all.getSum() + all.getCount() == budget;
    }

    /** Returns NaN if it gives up. */
    static double secondsUntil(BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        for (double seconds = 0; seconds < MOST_SECONDS; seconds = (System.nanoTime() - start) / 1e9) {
            if (condition.getAsBoolean()) {
                return seconds;
            }
            Thread.sleep(50);
        }
        return Double.NaN;
    }

    static String write(double seconds) {
        return Double.isNaN(seconds) ? "never seen" : String.format(Locale.ROOT, "%.1f s", seconds);
    }
}
