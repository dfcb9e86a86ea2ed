package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.thread.ThreadPoolSettings;

/** The default that depends on {@code virtualThreads}. The manager applies it too, so that its reports show it. */
public final class VirtualDefaults {
    /** The default of {@code maxThreads} with virtual threads. */
    public static final int MAX_THREADS = 100_000;

    private VirtualDefaults() {}

    /** Returns the settings with that default written out, if it applies. */
    public static Settings apply(Settings given) {
        return given.get(ThreadPoolSettings.VIRTUAL_THREADS) && !given.isSet(ThreadPoolSettings.MAX_THREADS)
                ? given.with(ThreadPoolSettings.MAX_THREADS, MAX_THREADS)
                : given;
    }
}
