package dev.millpond.monitor.internal.sizing;

import static dev.millpond.monitor.internal.sizing.Feed.CORES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    private void raiseToTheMaximum() {
        feed.completionsPerTick = 10;
        feed.use = 0.1;
        assertThat(settle(20, () -> {})).isEqualTo(feed.max);
    }

    @Test
    void idleCoresBehindAQueueRaiseTheLimitAndSayWhy() {
        feed.saturate(CORES, 500).use = 0.1;
        assertThat(feed.ticks(3).limit()).isEqualTo(CORES);

        SizingDecision decision = feed.tick();
        assertThat(decision.limit()).isEqualTo(16);
        assertThat(decision.reason()).contains("4 busy workers", "10% of 4 cores", "500 waiting", "16 may run");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "at most fourfold, 0.1, 0, 0, 32",
        "to what would fill the cores, 0.5, 0, 0, 16",
        "not when they are nearly full, 0.92, 0, 0, 8",
        "to no more than a crowd, 0.1, 5, 5, 16",
        "to no more than a crowd that is just forming, 0.1, 0, 8, 10",
        "not when nearly a crowd computes, 0.1, 7, 7, 8"
    })
    void theLimitRises(String how, double use, int computing, int computingAtLast, int limit) {
        feed.min = 8;
        feed.saturate(8, 500).use = use;
        feed.computing = computing;
        feed.ticks(3);
        feed.computing = computingAtLast;
        assertThat(feed.tick().limit()).as(how).isEqualTo(limit);
    }

    @Test
    void aLimitIsForgottenWithTheWorkersThatNeededIt() {
        raiseToTheMaximum();
        assertThat(feed.saturate(CORES + 1, 0).tick().limit()).isEqualTo(feed.max);
        assertThat(feed.saturate(CORES, 0).tick().limit()).isEqualTo(CORES);
    }

    @Test
    void aCrowdOnFullCoresLosesHalfItsExcessOnceForEachWindow() {
        feed.min = 90;
        feed.saturate(90, 500).use = 1;
        feed.computing = 90;
        feed.tick();
        feed.min = 1;
        assertThat(feed.ticks(2).limit()).isEqualTo(90);
        assertThat(feed.tick().limit()).isEqualTo(50);
    }

    @Test
    void oneSightOfACrowdAfterALongGapCutsNothing() {
        raiseToTheMaximum();
        feed.saturate(30, 0).computing = 30;
        assertThat(feed.after(Duration.ofSeconds(1)).limit()).isEqualTo(feed.max);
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
        raiseToTheMaximum();
        feed.use = 1;
        assertThat(settle(100, () -> {})).isEqualTo(CORES);
    }

    @Test
    void coresThatOthersUseAreNotMistakenForBlocking() {
        raiseToTheMaximum();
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
    void longComputationsPassFourForEachCoreOnlyAfterSixSecondsEachAndThenEverMoreSlowly() {
        Runnable allHog = () -> {
            feed.stalled = feed.busy;
            feed.computing = feed.busy;
        };
        feed.use = 1;
        feed.completionsPerTick = 1;
        assertThat(settle(600, allHog)).isEqualTo(4 * CORES);
        feed.completionsPerTick = 0;
        feed.use = 0.5;
        assertThat(feed.after(Duration.ofSeconds(8 * 5)).limit()).isEqualTo(4 * CORES);
        feed.after(Duration.ofSeconds(8 * 2));
        assertThat(settle(5, allHog)).isEqualTo(6 * CORES);
        feed.use = 0.5;
        assertThat(feed.after(Duration.ofSeconds(12 * 9)).limit()).isEqualTo(6 * CORES);

        feed.completionsPerTick = 1;
        assertThat(settle(600, allHog)).as("while the first still spin").isEqualTo(6 * CORES);
        feed.stalled--;
        feed.computing--;
        feed.busy--;
        feed.tick();
        assertThat(settle(600, allHog)).as("once one has ended").isEqualTo(6 * CORES - 1);
        feed.stalled = 0;
        feed.tick();
        assertThat(settle(600, allHog)).as("once they have ended").isEqualTo(4 * CORES);
    }

    /** Has four long computations for each core run, none of which ends. */
    private int spinWith(int waiting) {
        feed.saturate(4 * CORES, waiting).use = 1;
        feed.stalled = feed.busy;
        feed.computing = feed.busy;
        return feed.tick().limit();
    }

    private int limitOnceEachHasSpunForSixSeconds() {
        return feed.after(Duration.ofSeconds(4 * 6)).limit();
    }

    @Test
    void computingWhileNothingWaitsCallsForNoRescue() {
        spinWith(0);
        limitOnceEachHasSpunForSixSeconds();
        assertThat(spinWith(500)).isEqualTo(4 * CORES);
    }

    @Test
    void blockingDoesNotRaiseTheBoundOnComputations() {
        feed.saturate(4 * CORES, 500).use = 0;
        feed.stalled = feed.busy;
        feed.ticks(10);
        assertThat(spinWith(500)).isEqualTo(4 * CORES);
    }

    @ParameterizedTest
    @CsvSource({"0, 5", "500, 4"})
    void aSecondRescueComesAsSoonAsTheFirstOnlyIfTheQueueHasEmptiedBetween(int waitingBetween, int limitPerCore) {
        spinWith(500);
        assertThat(limitOnceEachHasSpunForSixSeconds()).isEqualTo(5 * CORES);
        feed.waiting = waitingBetween;
        feed.stalled = 0;
        feed.tick();

        spinWith(500);
        assertThat(limitOnceEachHasSpunForSixSeconds()).isEqualTo(limitPerCore * CORES);
    }

    @Test
    void longComputationsEndAHighLimitAtOnce() {
        raiseToTheMaximum();
        feed.stalled = feed.busy;
        feed.computing = feed.busy;
        assertThat(feed.tick().limit()).isEqualTo(4 * CORES);
    }

    @Test
    void aCrowdStopsAPoolFromGrowingToAnOldLimit() {
        raiseToTheMaximum();
        feed.saturate(2 * CORES, 0).tick();
        feed.saturate(4 * CORES, 500).computing = 4 * CORES;
        assertThat(feed.tick().limit()).isEqualTo(4 * CORES);
    }

    @Test
    void workersThatAreJustWakingDoNotCutTheLimit() {
        raiseToTheMaximum();
        feed.waiting = 0;
        feed.busy = 30;
        feed.computing = 30;
        feed.use = 0.3;
        assertThat(feed.ticks(10).limit()).as("in one slow burst").isEqualTo(feed.max);

        feed.computing = 0;
        feed.use = 0.02;
        feed.ticks(3);
        feed.computing = 30;
        for (int i = 0; i < 20; i++) {
            assertThat(feed.after(Duration.ofMillis(100)).limit())
                    .as("in bursts that keep step with the ticks")
                    .isEqualTo(feed.max);
        }
    }

    @Test
    void briefQueuesAddUpToARaise() {
        feed.use = 0.01;
        for (int burst = 0; burst < 3; burst++) {
            feed.saturate(CORES, 0).after(Duration.ofMillis(100));
            feed.saturate(CORES, 500).ticks(2);
        }
        assertThat(feed.saturate(CORES, 0).tick().limit()).isEqualTo(4 * CORES);
    }

    @Test
    void aShortQueueStartsAtOnceOnlyIfCoresAreIdle() {
        feed.use = 0.1;
        feed.tick();
        feed.saturate(CORES, 3).computing = CORES;
        assertThat(feed.tick().limit()).isEqualTo(CORES);
        feed.computing = 0;
        assertThat(feed.tick().limit()).isEqualTo(4 * CORES);
        assertThat(feed.saturate(2 * CORES, 3).tick().limit())
                .as("below the limit")
                .isEqualTo(4 * CORES);
    }

    @Test
    void aShortQueueWaitsWhileNativeCodeFillsTheCores() {
        feed.use = 1;
        feed.tick();
        assertThat(feed.saturate(CORES, 3).tick().limit()).isEqualTo(CORES);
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
