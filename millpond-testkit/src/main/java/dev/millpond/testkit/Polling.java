package dev.millpond.testkit;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for things that send no signal. */
final class Polling {
    private Polling() {}

    /** Returns whether the condition came true within the limit. */
    static boolean until(Duration limit, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > limit.toNanos()) {
                return false;
            }
            Thread.sleep(5);
        }
        return true;
    }
}
