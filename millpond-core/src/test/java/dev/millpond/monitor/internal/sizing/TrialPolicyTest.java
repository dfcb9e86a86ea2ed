package dev.millpond.monitor.internal.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

class TrialPolicyTest {
    private final Feed feed = new Feed(SizingPolicy.resourceThroughput()).saturate(100, 100);
    private final List<String> reasons = new ArrayList<>();

    /** Completions in a tick, for a server that gets slower past {@code best} concurrent leases. */
    private static IntUnaryOperator knee(int best) {
        return busy -> 10 * Math.min(busy, best) * 100 / (100 + Math.max(0, busy - best));
    }

    /** Runs 200 clients against a server, with instant creations, and returns the numbers that were in use. */
    private IntSummaryStatistics run(int seconds, IntUnaryOperator server) {
        IntSummaryStatistics inUse = new IntSummaryStatistics();
        for (int tick = 0; tick < 100 * seconds; tick++) {
            feed.completionsPerTick = server.applyAsInt(feed.busy);
            SizingDecision decision = feed.tick();
            reasons.add(decision.reason());
            feed.busy = Math.min(feed.max, decision.limit());
            feed.size = Math.max(feed.busy, decision.target());
            feed.waiting = 200 - feed.busy;
            inUse.accept(feed.busy);
        }
        return inUse;
    }

    @Test
    void itFindsTheKneeGivesBackTheRestAndSaysWhy() {
        run(10, knee(12));
        assertThat(run(20, knee(12)).getAverage()).isBetween(11.0, 16.0);
        assertThat(feed.size).isLessThanOrEqualTo(30);
        assertThat(reasons)
                .anyMatch(reason -> reason.startsWith("trying a limit of 67, as 100 in use served 6300 a second"))
                .anyMatch(reason -> reason.matches("undoing a trial: \\d+ in use served \\d+ a second, and .*"));
    }

    @Test
    void itFollowsAKneeThatMoves() {
        run(10, knee(6));
        run(10, knee(50));
        assertThat(run(10, knee(50)).getAverage()).isBetween(42.0, 70.0);
    }

    @Test
    void aServerThatScalesIsTriedOnlyRarely() {
        assertThat(run(60, knee(100)).getAverage()).isGreaterThan(99);
    }

    @Test
    void theLimitGivesWayWhenNothingCompletes() {
        run(10, knee(6));
        assertThat(run(1, busy -> 0).getMax()).isEqualTo(feed.max);
        assertThat(reasons).anyMatch(reason -> reason.contains("nothing has completed for 50 ms"));
    }
}
