package dev.millpond.benchmarks.load;

import java.util.concurrent.locks.LockSupport;

/** Waits more finely than a sleep, which on JDK 17 lasts whole milliseconds. */
final class Pause {
    private Pause() {}

    static void until(long nanoTime) {
        for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
        }
    }
}
