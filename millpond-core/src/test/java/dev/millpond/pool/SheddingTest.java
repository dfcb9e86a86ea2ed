package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class SheddingTest extends PoolFixture {
    private static final int STEP_MILLIS = 5;

    private record Arrival(long at, CompletableFuture<Lease<Widget>> borrow) {}

    private record Holder(long until, Lease<Widget> lease) {}

    // An open load on the manual clock: each holder keeps its resource for 20 ms, so 4 resources serve 200 a second.
    private final Deque<Arrival> waiting = new ArrayDeque<>();
    private final Deque<Holder> holders = new ArrayDeque<>();
    private final List<Long> waits = new ArrayList<>();
    private final List<Throwable> refusals = new ArrayList<>();
    private long millis;
    private double owed;

    private PoolBuilder<Widget> shedding(int min, int max) {
        return builder(min, max).validateAfter(seconds(3600)).targetWait(millis(50));
    }

    private void offer(int perSecond, Duration time) throws Exception {
        waits.clear();
        refusals.clear();
        for (long end = millis + time.toMillis(); millis < end; ) {
            millis += STEP_MILLIS;
            clock.advance(millis(STEP_MILLIS));
            while (!holders.isEmpty() && holders.peek().until <= millis) {
                holders.remove().lease.close();
            }
            for (owed += perSecond * STEP_MILLIS / 1000.0; owed >= 1; owed--) {
                waiting.add(new Arrival(millis, pool.acquireAsync()));
            }
            for (int answered = waiting.size() - pool.stats().waiting(); answered > 0; answered--) {
                Arrival arrival = waiting.remove();
                Throwable failure = result(arrival.borrow.handle((lease, thrown) -> thrown));
                if (failure != null) {
                    refusals.add(failure);
                } else {
                    waits.add(millis - arrival.at);
                    holders.add(new Holder(millis + 20, arrival.borrow.join()));
                }
            }
        }
    }

    @Test
    void atTwiceTheCapacityThroughputHoldsAndWaitsStayAtTheTargetUntilTheLoadEnds() throws Exception {
        start(shedding(4, 4));
        offer(400, seconds(1));

        offer(400, seconds(10));

        assertThat(waits).hasSize(2000).allMatch(wait -> wait >= 35 && wait <= 55);
        assertThat(refusals).hasSize(2000);
        assertThat(refusals.get(0))
                .isInstanceOf(PoolRefusedException.class)
                .hasMessageContaining("shed in an overload, after the targetWait of 50 ms");
        assertThat(pool.stats().shed()).isEqualTo(pool.stats().refused()).isGreaterThan(2000);
        await(() -> !log.lines().isEmpty());
        assertThat(log.lines()).singleElement().asString().contains("is overloaded");

        offer(100, seconds(2));
        offer(4000, millis(15));
        assertThat(refusals).isEmpty();
        offer(0, seconds(1));
        assertThat(refusals).as("a burst after the overload").isEmpty();
        assertThat(waits).anyMatch(wait -> wait > 200);
    }

    @Test
    void withoutATargetNothingIsShed() throws Exception {
        start(shedding(4, 4).targetWait(Duration.ZERO));

        offer(400, seconds(3));

        assertThat(refusals).isEmpty();
        assertThat(waits).anyMatch(wait -> wait > 1000);
    }

    @Test
    void burstsThatClearWithinTheIntervalAreNotShed() throws Exception {
        start(shedding(4, 4));

        for (int burst = 0; burst < 5; burst++) {
            offer(8000, millis(10));
            offer(0, millis(450));
            assertThat(waits).anyMatch(wait -> wait > 300);
        }

        assertThat(pool.stats().shed()).isZero();
    }

    @Test
    void aPoolThatIsStillGrowingShedsNothing() throws Exception {
        start(shedding(1, 4));
        factory.onCreate = widget -> hang.enter();

        offer(400, millis(900));

        assertThat(waits).anyMatch(wait -> wait > 600);
        assertThat(refusals).isEmpty();
    }

    @Test
    void anOverloadDoesNotOutlastASuspension() throws Exception {
        start(shedding(4, 4));
        offer(400, seconds(1));
        pool.suspend();
        offer(10, seconds(2));

        pool.resume();
        await(() -> pool.stats().inUse() == 4); // Each is checked first.
        offer(0, millis(400));

        assertThat(refusals).isEmpty();
        assertThat(waits).hasSizeGreaterThan(20);
    }

    @Test
    void anOutageIsWaitedOut() {
        factory.onCreate = WidgetFactory.throwing(new IOException("down"));
        pool = shedding(0, 4).build();
        var borrow = pool.acquireAsync();

        pass(seconds(5), millis(100));

        assertThat(pool.stats().waiting()).isEqualTo(1);
        assertThat(borrow).isNotDone();
    }

    @Test
    void whenEveryHolderHangsTheMonitorSheds() throws Exception {
        start(shedding(1, 1));
        borrow(1);
        Future<Lease<Widget>> waiter = waiter();

        pass(millis(540), millis(10));
        assertThat(pool.stats().shed()).isZero();
        pass(millis(20), millis(10));

        assertThat(failure(waiter)).hasMessageContainingAll("shed in an overload", "Longest holders");
    }

    @Test
    void aWorkloadIsShedByItsOwnTarget() throws Exception {
        Workload batch = Workload.named("batch").withTargetWait(Duration.ZERO);
        start(shedding(1, 1).workloads(Workload.named("web"), batch));
        borrow(1);
        var web = pool.workload("web").acquireAsync();
        var patient = pool.workload("batch").acquireAsync();

        pass(seconds(1), millis(10));

        assertThat(failure(web)).hasMessageContaining("of workload web (shed");
        assertThat(patient).isNotDone();
        assertThat(pool.stats().workloads()).map(each -> each.shed()).containsExactly(0L, 1L, 0L);
    }

    @Test
    void theSizingPolicyHearsOfThoseThatWereShed() throws Exception {
        List<LoadSample> samples = new CopyOnWriteArrayList<>();
        start(shedding(1, 1).sizingPolicy(() -> sample -> {
            samples.add(sample);
            return SizingDecision.of(1, "one");
        }));
        borrow(1);
        var first = pool.acquireAsync();
        pass(millis(600), millis(10));
        failure(first);

        // The policy misses the samples that come while it is being asked. No more than ten wait at any tick.
        await(() -> {
            clock.jump(millis(50));
            assertThat(pool.tryAcquire()).isEmpty();
            assertThat(pool.stats().waiting()).isZero();
            for (int i = 0; i < 10; i++) {
                var unused = pool.acquireAsync();
            }
            clock.advance(millis(1));
            return samples.stream().anyMatch(sample -> sample.waiting() > 10);
        });
    }
}
