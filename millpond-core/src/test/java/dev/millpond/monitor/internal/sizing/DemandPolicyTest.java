package dev.millpond.monitor.internal.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemandPolicyTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Feed feed = new Feed(SizingPolicy.demand());

    @Test
    void aSurgeAsksForWhatClearsTheQueueAndSaysWhy() {
        feed.saturate(10, 11).completionsPerTick = 5;
        assertThat(feed.tick().target()).as("one tick is no trend").isEqualTo(10);

        // Leases take 20 ms: ten keep up with arrivals, and 4.4 more clear the queue in half a creation time.
        SizingDecision decision = feed.tick();
        assertThat(decision.target()).isEqualTo(15);
        assertThat(decision.reason()).contains("11 waiting behind 10 busy");
    }

    @ParameterizedTest
    @CsvSource({"1, 1000, 9", "20, 1000, 40", "80, 1000, 100"})
    void aSurgeAtMostDoublesThePoolOrAddsEight(int size, int waiting, int target) {
        feed.saturate(size, waiting).completionsPerTick = 1;
        assertThat(feed.ticks(5).target()).isEqualTo(target);
    }

    @Test
    void aQueueThatIsClearingCausesNoSurge() {
        feed.saturate(5, 50).completionsPerTick = 10;
        for (; feed.waiting > 0; feed.waiting -= 10) {
            assertThat(feed.tick().target()).isEqualTo(5);
        }
    }

    @Test
    void aStalledServerIsNotDemand() {
        feed.saturate(10, 1).completionsPerTick = 50;
        int before = feed.ticks(5).target();
        feed.completionsPerTick = 0;
        for (; feed.waiting < 5000; feed.waiting += 50) {
            assertThat(feed.tick().target()).isEqualTo(before).isLessThanOrEqualTo(11);
        }
    }

    @Test
    void waitersNearHalfTheirTimeoutAreRescued() {
        feed.saturate(10, 40).oldestWait = Duration.ofSeconds(14);
        assertThat(feed.ticks(3).target()).isEqualTo(10);

        feed.oldestWait = Duration.ofMillis(14_900);
        SizingDecision decision = feed.tick();
        assertThat(decision.target()).isEqualTo(50);
        assertThat(decision.reason()).contains("40 waiting", "14.9 s", "30.0 s");
        assertThat(feed.tick()).as("the aim stands while the queue does").isSameAs(decision);

        feed.waiting = 0;
        assertThat(feed.tick().target()).isEqualTo(10);
    }

    @Test
    void aPeakIsKeptForTheWholeMemoryAndThenHalvesEachSecond() {
        feed.saturate(33, 0).tick();
        feed.busy = 0;
        for (int second = 1; second < 90; second++) {
            assertThat(feed.after(SECOND).target()).isEqualTo(33);
        }
        SizingDecision decision = feed.after(SECOND);
        assertThat(decision.reason()).isEqualTo("none of 33 needed in the last 90.0 s");
        feed.size = decision.target();
        assertThat(feed.size).isEqualTo(17);
        assertThat(feed.after(SECOND).target()).isEqualTo(9);
    }

    @ParameterizedTest
    @CsvSource({
        "PT0.001S, PT0.01S, 0, 1",
        "PT0.2S, PT0.05S, 0, 7",
        "PT10S, PT1S, 3, 17",
        "PT90S, PT1S, 0, 97",
        "PT90S, PT5M, 2, 1",
        "P36500D, P3650D, 0, 10"
    })
    void anIdlePoolReachesItsMinimumSoonAfterItsMemoryEnds(Duration memory, Duration tick, int min, int ticks) {
        feed.min = min;
        feed.memory = memory;
        feed.saturate(100, 0).tick();
        feed.busy = 0;
        feed.peakBusy = 100;
        for (int i = 0; i < ticks; i++) {
            feed.size = feed.after(tick).target();
            feed.peakBusy = 0;
        }
        assertThat(feed.size).isEqualTo(min);
    }

    @Test
    void aTrickleDoesNotHoldTheSurplus() {
        feed.saturate(32, 0).tick();
        feed.busy = 0;
        feed.peakBusy = 2;
        for (int second = 0; second < 96; second++) {
            feed.size = feed.after(SECOND).target();
        }
        assertThat(feed.size).isEqualTo(2);
    }

    @Test
    void aPeakThatRecursKeepsItsUnitsAndAnEighthMore() {
        feed.size = 18;
        for (int second = 0; second < 1000; second++) {
            feed.peakBusy = second % 80 == 0 ? 16 : 1;
            assertThat(feed.after(SECOND).target()).isEqualTo(18);
        }
    }
}
