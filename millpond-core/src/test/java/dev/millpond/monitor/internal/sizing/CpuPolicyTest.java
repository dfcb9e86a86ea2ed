package dev.millpond.monitor.internal.sizing;

import static dev.millpond.monitor.internal.sizing.Feed.CORES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CpuPolicyTest {
    private final Feed feed = new Feed(SizingPolicy.threadThroughput());

    /** Keeps a long queue, and as many workers busy as the policy allows. */
    private int settle(int ticks, Runnable eachTick) {
        for (int i = 0; i < ticks; i++) {
            eachTick.run();
            feed.saturate(feed.tick().limit(), 500);
        }
        return feed.busy;
    }

    @Test
    void idleCoresBehindAQueueRaiseTheLimitAndSayWhy() {
        feed.saturate(CORES, 500).use = 0.1;
        assertThat(feed.ticks(3).limit()).isEqualTo(CORES);

        SizingDecision decision = feed.tick();
        assertThat(decision.limit()).isEqualTo(16);
        assertThat(decision.reason()).contains("4 busy workers", "10% of 4 cores", "500 waiting", "16 may run");
    }

    @Test
    void idleTimeBeforeAQueueIsNotMistakenForBlocking() {
        feed.use = 0;
        feed.tick();
        feed.saturate(CORES, 500);
        assertThat(feed.after(Duration.ofSeconds(1)).limit()).isEqualTo(CORES);
    }

    @Test
    void fullCoresBringTheLimitBackToTheirNumber() {
        feed.completionsPerTick = 10;
        feed.use = 0.1;
        assertThat(settle(20, () -> {})).isEqualTo(feed.max);
        feed.use = 1;
        assertThat(settle(100, () -> {})).isEqualTo(CORES);
    }

    @Test
    void coresThatOthersUseAreNotMistakenForBlocking() {
        feed.completionsPerTick = 10;
        feed.use = 0.1;
        assertThat(settle(20, () -> {})).isEqualTo(feed.max);
        feed.use = 0.3;
        assertThat(settle(100, () -> feed.computing = feed.busy)).isBetween(CORES, 3 * CORES);
    }

    @Test
    void blockedWorkersDoNotCountAgainstTheLimit() {
        feed.saturate(40, 500).use = 1;
        feed.stalled = 38;
        SizingDecision decision = feed.tick();
        assertThat(decision.limit()).isEqualTo(38 + CORES);
        assertThat(decision.reason()).contains("38 of 40 busy workers are on long tasks");
    }

    @Test
    void longComputationsGrowThePoolOnlyWhileNothingCompletes() {
        Runnable allHog = () -> {
            feed.stalled = feed.busy;
            feed.computing = feed.busy;
        };
        feed.use = 1;
        feed.completionsPerTick = 1;
        assertThat(settle(600, allHog)).isEqualTo(5 * CORES);
        feed.completionsPerTick = 0;
        assertThat(settle(600, allHog)).isEqualTo(feed.max);
    }

    @Test
    void theLimitIsNeverBelowTheMinimum() {
        feed.min = 12;
        feed.use = 1;
        assertThat(settle(50, () -> feed.computing = feed.busy)).isEqualTo(12);
    }

    @Test
    void withoutCpuTimeItIsDemand() {
        Feed demand = new Feed(SizingPolicy.demand());
        demand.saturate(20, 500).completionsPerTick = 1;
        feed.saturate(20, 500).completionsPerTick = 1;
        assertThat(feed.ticks(10)).isEqualTo(demand.ticks(10)).returns(40, SizingDecision::target);
    }
}
