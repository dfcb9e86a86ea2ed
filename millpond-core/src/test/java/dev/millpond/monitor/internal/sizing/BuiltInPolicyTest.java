package dev.millpond.monitor.internal.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds for all the built-in policies. */
class BuiltInPolicyTest {
    static Stream<SizingPolicy> policies() {
        return Stream.of(
                BuiltInPolicy.forResources(Sizing.FIXED),
                BuiltInPolicy.forResources(Sizing.DEMAND),
                BuiltInPolicy.forResources(Sizing.THROUGHPUT),
                BuiltInPolicy.forThreads(Sizing.THROUGHPUT));
    }

    @Test
    void fixedFollowsTheMaximum() {
        Feed feed = new Feed(SizingPolicy.fixed());
        assertThat(feed.tick().target()).isEqualTo(100);
        feed.max = 7;
        assertThat(feed.tick()).isEqualTo(SizingDecision.of(7, "the size is fixed at 7"));
    }

    @ParameterizedTest
    @MethodSource("policies")
    void aTickThatChangesNothingMakesNothing(SizingPolicy policy) {
        Feed feed = new Feed(policy);
        feed.saturate(2, 0).completionsPerTick = 5;
        feed.use = 0.5;
        SizingDecision steady = feed.ticks(2);
        for (int i = 0; i < 500; i++) {
            assertThat(feed.tick()).isSameAs(steady);
        }
    }

    @ParameterizedTest
    @MethodSource("policies")
    void anyLoadAndAnyTicksGiveASoundDecision(SizingPolicy policy) {
        SplittableRandom random = new SplittableRandom(1);
        Feed feed = new Feed(policy);
        for (int i = 0; i < 50_000; i++) {
            if (random.nextInt(10) == 0) {
                scramble(feed, random);
            }
            SizingDecision decision = feed.after(random.nextBoolean() ? Feed.TICK : anyTime(random, 50));
            assertThat(decision.target()).isBetween(feed.busy, feed.max);
            assertThat(decision.limit()).isPositive();
            assertThat(decision.reason()).isNotBlank().doesNotContain("NaN", "Infinity", "-", "2147483647");
        }
    }

    private static void scramble(Feed feed, SplittableRandom random) {
        feed.max = 1 + anyCount(random, 30);
        feed.min = random.nextInt(feed.max);
        feed.size = random.nextInt(feed.max + 1);
        feed.busy = random.nextBoolean() ? feed.size : random.nextInt(feed.size + 1);
        feed.waiting = anyCount(random, 30);
        feed.stalled = random.nextInt(feed.busy + 1);
        feed.computing = random.nextInt(feed.busy + 1);
        feed.completionsPerTick = anyCount(random, 20);
        feed.use = random.nextInt(-1, 12) / 10.0;
        feed.memory = anyTime(random, 62).plusMillis(1);
        feed.timeout = anyTime(random, 62);
        feed.oldestWait = anyTime(random, 50);
    }

    /** Small numbers, zero included, are as likely as large ones. */
    private static int anyCount(SplittableRandom random, int bits) {
        return random.nextInt(1 << random.nextInt(bits));
    }

    private static Duration anyTime(SplittableRandom random, int bits) {
        return Duration.ofNanos(random.nextLong(1L << random.nextInt(bits)));
    }
}
