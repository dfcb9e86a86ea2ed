package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.Sizing;
import dev.millpond.thread.ThreadPoolSettings;
import java.util.List;

/** Plans for pools that the monitor does not tick, since a tick would cover up a lost wake-up. */
final class Unwatched {
    private Unwatched() {}

    static Settings upTo(int maxThreads) {
        return Settings.defaults()
                .with(ThreadPoolSettings.MIN_THREADS, 0)
                .with(ThreadPoolSettings.MAX_THREADS, maxThreads)
                .with(ThreadPoolSettings.SIZING, Sizing.DEMAND);
    }

    static Plan plan(Settings settings, MonotonicClock clock) {
        return new Plan("unwatched", settings, clock, null, List.of(), null, null);
    }
}
