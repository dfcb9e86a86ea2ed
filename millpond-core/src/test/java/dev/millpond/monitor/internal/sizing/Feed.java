package dev.millpond.monitor.internal.sizing;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import java.time.Duration;

/** Shows a policy a load that a test sets by hand. The clock starts just short of overflow. */
final class Feed {
    static final Duration TICK = Duration.ofMillis(10);
    static final int CORES = 4;

    int min = 1;
    int max = 100;
    int size = 1;
    int busy;
    int peakBusy;
    int waiting;
    int stalled;
    int computing;
    int completionsPerTick;
    Duration oldestWait = Duration.ZERO;
    Duration timeout = Duration.ofSeconds(30);
    Duration memory = Duration.ofSeconds(90);

    /** The share of the cores that the workers use, or a negative number if that cannot be read. */
    double use = -1;

    private final SizingPolicy policy;
    private long now = Long.MAX_VALUE - 15_000_000;
    private long completions;
    private long cpu;

    Feed(SizingPolicy policy) {
        this.policy = policy;
    }

    /** All {@code count} units are busy, and others wait. */
    Feed saturate(int count, int waiters) {
        size = count;
        busy = count;
        waiting = waiters;
        return this;
    }

    SizingDecision tick() {
        return after(TICK);
    }

    SizingDecision ticks(int count) {
        for (int i = 1; i < count; i++) {
            tick();
        }
        return tick();
    }

    SizingDecision after(Duration time) {
        now += time.toNanos();
        completions += completionsPerTick;
        cpu += (long) (Math.max(0, use) * CORES * (double) time.toNanos());
        return policy.decide(new LoadSample(
                now,
                min,
                max,
                size,
                0,
                busy,
                Math.max(busy, peakBusy),
                waiting,
                waiting > 0,
                oldestWait.toNanos(),
                completions,
                Duration.ofMillis(100).toNanos(),
                timeout.toNanos(),
                memory.toNanos(),
                use < 0 ? -1 : cpu,
                CORES,
                stalled,
                computing));
    }
}
