package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;

/** Measures how long work has waited with nothing completing. */
final class StandstillTimer {
    private boolean wasQueued;
    private long completions;
    private long lastProgressAt;

    /** Must be given every sample. */
    long standstillNanos(LoadSample sample) {
        if (!wasQueued || sample.waiting() == 0 || sample.completions() != completions) {
            lastProgressAt = sample.nanoTime();
        }
        wasQueued = sample.waiting() > 0;
        completions = sample.completions();
        return sample.nanoTime() - lastProgressAt;
    }
}
