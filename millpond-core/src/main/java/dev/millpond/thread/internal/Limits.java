package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Sizing;
import dev.millpond.thread.ThreadPoolSettings;
import org.jspecify.annotations.Nullable;

/** One consistent set of settings, with those that tasks need looked up in advance. Times are nanoseconds. */
record Limits(
        Settings settings,
        int min,
        int max,
        int capacity,
        long queueTimeout,
        long runTimeout,
        int timers,
        boolean virtual,
        @Nullable String threadNamePrefix) {
    static Limits of(Settings given) {
        ThreadPoolSettings.check(given.requireOnly(ThreadPoolSettings.ALL, "a thread pool"));
        boolean virtual = given.get(ThreadPoolSettings.VIRTUAL_THREADS);
        Settings settings = VirtualDefaults.apply(given);
        return new Limits(
                settings,
                virtual ? 0 : settings.get(ThreadPoolSettings.MIN_THREADS),
                settings.get(ThreadPoolSettings.MAX_THREADS),
                settings.get(ThreadPoolSettings.QUEUE_CAPACITY),
                settings.nanos(ThreadPoolSettings.QUEUE_TIMEOUT),
                settings.nanos(ThreadPoolSettings.RUN_TIMEOUT),
                settings.get(ThreadPoolSettings.MAX_TIMERS),
                virtual,
                settings.find(ThreadPoolSettings.THREAD_NAME_PREFIX).orElse(null));
    }

    Sizing sizing() {
        return settings.get(ThreadPoolSettings.SIZING);
    }

    String threadName(String pool, long number) {
        return threadNamePrefix == null ? pool + "-" + number : threadNamePrefix + number;
    }
}
