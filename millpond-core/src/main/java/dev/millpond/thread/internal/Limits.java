package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Sizing;
import dev.millpond.thread.ThreadPoolSettings;

/** One consistent set of settings, with those that tasks need looked up in advance. Times are nanoseconds. */
record Limits(Settings settings, int min, int max, int capacity, long queueTimeout, long runTimeout) {
    static Limits of(Settings settings) {
        ThreadPoolSettings.check(settings.requireOnly(ThreadPoolSettings.ALL, "a thread pool"));
        return new Limits(
                settings,
                settings.get(ThreadPoolSettings.MIN_THREADS),
                settings.get(ThreadPoolSettings.MAX_THREADS),
                settings.get(ThreadPoolSettings.QUEUE_CAPACITY),
                settings.nanos(ThreadPoolSettings.QUEUE_TIMEOUT),
                settings.nanos(ThreadPoolSettings.RUN_TIMEOUT));
    }

    Sizing sizing() {
        return settings.get(ThreadPoolSettings.SIZING);
    }
}
