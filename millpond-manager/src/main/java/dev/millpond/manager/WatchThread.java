package dev.millpond.manager;

import dev.millpond.config.Setting;
import dev.millpond.monitor.internal.PoolThreads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs a watch's looks, with a pause before each, until it is stopped. */
final class WatchThread {
    /** A look may hang in a network mount or a listener, which must not keep the pools open. */
    private static final long STOP_MILLIS = 2_000;

    private final Thread thread = PoolThreads.daemon("millpond-watch", this::run);
    private final Duration pause;
    private final Runnable look;
    private volatile boolean stopped;

    WatchThread(Duration pause, Runnable look) {
        this.pause = pause;
        this.look = look;
    }

    void start() {
        thread.start();
    }

    private void run() {
        while (!stopped) {
            try {
                TimeUnit.NANOSECONDS.sleep(Setting.nanos(pause));
                look.run();
            } catch (InterruptedException stopping) {
                // The loop's condition decides.
            } catch (Throwable failure) {
                ManagedPool.LOG.log(Level.ERROR, "The watch failed to look at its files, and will look again", failure);
            }
        }
    }

    /** An interrupt of the caller is kept for later. */
    void stop() {
        stopped = true;
        if (!thread.equals(Thread.currentThread())) {
            thread.interrupt();
            try {
                thread.join(STOP_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
