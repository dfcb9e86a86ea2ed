package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;

/** Keeps the pool at its maximum. */
public final class FixedPolicy implements BuiltInPolicy {
    private SizingDecision decision = SizingDecision.of(0, "");

    @Override
    public SizingDecision decide(LoadSample sample) {
        if (decision.target() != sample.maxSize()) {
            decision = SizingDecision.of(sample.maxSize(), "the size is fixed at " + sample.maxSize());
        }
        return decision;
    }
}
