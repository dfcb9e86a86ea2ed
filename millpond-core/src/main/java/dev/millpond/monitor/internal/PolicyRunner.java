package dev.millpond.monitor.internal;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.monitor.internal.sizing.BuiltInPolicy;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/** Asks a built-in policy on the calling thread, and a user's policy on the pool's threads, one sample at a time. */
public final class PolicyRunner {
    private final SizingPolicy policy;
    private final Executor threads;
    private final Events events;
    private final AtomicBoolean deciding = new AtomicBoolean();

    /** Whether the last call threw, so that a run of failures is logged once. Ordered by {@link #deciding}. */
    private boolean failing;

    /** Runs one policy for one pool. */
    public PolicyRunner(SizingPolicy policy, Executor threads, Events events) {
        this.policy = Objects.requireNonNull(policy, "policy");
        this.threads = threads;
        this.events = events;
    }

    /** Passes the decision to {@code apply} now, later on another thread, or never if the policy fails or is busy. */
    public void decide(LoadSample sample, BiConsumer<LoadSample, SizingDecision> apply) {
        if (policy instanceof BuiltInPolicy) {
            apply.accept(sample, policy.decide(sample));
        } else if (deciding.compareAndSet(false, true)) {
            threads.execute(() -> askUser(sample, apply));
        }
    }

    private void askUser(LoadSample sample, BiConsumer<LoadSample, SizingDecision> apply) {
        try {
            apply.accept(sample, Objects.requireNonNull(policy.decide(sample), "the policy's decision"));
            failing = false;
        } catch (Throwable failure) {
            if (!failing) {
                events.log(Level.WARNING, "the sizing policy failed; its last decision stays in force", failure);
            }
            failing = true;
        } finally {
            deciding.set(false);
        }
    }
}
