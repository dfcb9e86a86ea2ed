package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;

/** Notices when work waits and nothing completes. */
final class Progress {
    private boolean wasQueued;
    private long completions;
    private long movedAt;

    /** Takes each sample, and returns for how long that has been so. */
    long standstillNanos(LoadSample sample) {
        if (!wasQueued || sample.waiting() == 0 || sample.completions() != completions) {
            movedAt = sample.nanoTime();
        }
        wasQueued = sample.waiting() > 0;
        completions = sample.completions();
        return sample.nanoTime() - movedAt;
    }
}
