package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;

/** Grows while work waits, and shrinks once the peak is forgotten. */
public final class DemandPolicy implements BuiltInPolicy {
    private int peak = -1;
    private long peakAt;

    @Override
    public SizingDecision decide(LoadSample sample) {
        int needed = sample.waited() ? sample.size() + sample.creating() : sample.peakBusy();
        if (needed >= peak || sample.nanoTime() - peakAt >= sample.memoryNanos()) {
            peak = needed;
            peakAt = sample.nanoTime();
        }
        if (sample.waiting() > 0) {
            return SizingDecision.of(Math.min(sample.busy() + sample.waiting(), 2 * sample.size()), "work is waiting");
        }
        return SizingDecision.of(Math.min(peak, sample.size() + sample.creating()), "the peak has passed");
    }
}
