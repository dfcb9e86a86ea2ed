package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.internal.Invariants;
import dev.millpond.thread.ThreadPoolSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A keyed pool as a whole. */
class KeyedControlTest extends KeyedFixture {
    @Test
    void statisticsSumAllKeysIncludingForgottenOnes() throws Exception {
        keyed = keyed(2, 3).clock(clock).build();
        keyed.acquire("gone").close();
        keyed.evict("gone");
        await(() -> keyed.size() == 0);
        borrow("a", 2);
        Lease<Widget> last = keyed.acquire("b");

        assertThat(keyed.health()).isEqualTo(Health.SATURATED);
        last.close();

        assertThat(keyed.keys()).containsExactlyInAnyOrder("a", "b");
        assertThat(keyed.stats())
                .extracting("name", "health", "maxSize", "size", "inUse", "idle", "borrows", "created", "destroyed")
                .containsExactly(name, Health.HEALTHY, 3, 3, 2, 1, 4L, 4L, 1L);
    }

    @Test
    void listenersHearTheWholePoolUnderItsOwnName() throws Exception {
        List<String> heard = new CopyOnWriteArrayList<>();
        keyed = keyed(1, 5).clock(clock).build();
        keyed.addListener(new PoolListener() {
            @Override
            public void onHealthChange(String pool, Health from, Health to) {
                heard.add(pool + " " + to);
            }
        });
        keyed.acquire("up").close();
        assertThat(waiterFor("down")).isNotDone();
        await(() -> keyed.stats().createFailures() == 1);

        clock.advance(millis(10));

        await(() -> heard.size() == 2);
        assertThat(heard).containsExactlyInAnyOrder(name + "[down] DOWN", name + " DEGRADED");
    }

    @Test
    void raisingTheTotalServesWaitersAndLoweringItDestroysTheSurplusAsItBecomesIdle() throws Exception {
        keyed = keyed(2, 2).clock(clock).build();
        List<Lease<Widget>> held = borrow("a", 2);
        Future<Lease<Widget>> waiter = waiterFor("b");

        keyed.resize(0, 3);
        result(waiter).close();
        keyed.resize(0, 1);
        await(() -> keyed.size() == 2);
        assertThat(held).noneMatch(lease -> lease.get().isDestroyed());
        held.forEach(Lease::close);

        await(() -> keyed.size() == 1);
        assertThat(keyed.stats().size()).isEqualTo(1);
    }

    @Test
    void contradictoryLimitsAndForeignSettingsAreRefusedAndChangeNothing() {
        keyed = keyed(2, 4).build();
        Settings threads = Settings.defaults().with(ThreadPoolSettings.MAX_THREADS, 3);

        assertThatThrownBy(() -> keyed.resize(3, 4)).hasMessageContainingAll("minPerKey (3)", "maxPerKey (2)");
        assertThatThrownBy(() -> keyed.resize(3, 5, 2)).hasMessageContaining("maxTotal (2)");
        assertThatThrownBy(() -> keyed(2, 4).minPerKey(3).build()).hasMessageContaining("minPerKey (3)");
        assertThatThrownBy(() -> keyed.reconfigure(threads)).hasMessageContaining("maxThreads");
        assertThatThrownBy(() -> keyed(2, 4).settings(threads)).hasMessageContaining("maxThreads");
        assertThatThrownBy(() -> builder(1, 1).settings(keyed.settings())).hasMessageContaining("maxTotal");
        assertThat(keyed.stats().maxSize()).isEqualTo(4);
    }

    @Test
    void renewingOneKeyLeavesTheOthers() throws Exception {
        keyed = keyed(1, 5).clock(clock).build();
        Widget ofA = keyed.call("a", widget -> widget);
        Widget ofB = keyed.call("b", widget -> widget);

        assertThat(keyed.renew("a")).isTrue();
        assertThat(keyed.renew("unknown")).isFalse();

        assertThat(keyed.acquire("a").get()).isNotSameAs(ofA);
        assertThat(keyed.acquire("b").get()).isSameAs(ofB);
    }

    @Test
    void anEvictedKeyLetsItsHolderFinishAndStartsAgainWithANewFactoryWithinItsMaximum() throws Exception {
        keyed = keyed(1, 5).minPerKey(1).clock(clock).build();
        Lease<Widget> held = keyed.acquire("a");

        assertThat(keyed.evict("a")).isTrue();
        assertThat(keyed.keys()).isEmpty();
        Future<Lease<Widget>> next = waiterFor("a");
        assertThat(held.get().isDestroyed()).isFalse();
        held.close();

        assertThat(result(next).get().id).isEqualTo(2);
        assertThat(factoriesMade).hasValue(2);
        assertThat(factory.mostOpen).hasValue(1);
    }

    @Test
    void aBorrowerThatWaitsWhileItsKeyIsEvictedIsServed() throws Exception {
        keyed = keyed(1, 5).clock(clock).build();
        Lease<Widget> held = keyed.acquire("a");
        Future<Lease<Widget>> waiter = waiterFor("a");

        keyed.evict("a");
        held.close();

        result(waiter).close();
        await(() -> keyed.size() == 0);
    }

    @Test
    void aKeyGetsItsMinimumBackAfterARenewalOrADrain() throws Exception {
        keyed = keyed(1, 5).minPerKey(1).clock(clock).build();
        keyed.acquire("a").close();
        clock.advance(seconds(5));

        keyed.renew();
        await(() -> keyed.stats().created() == 2);
        assertThat(keyed.drain(seconds(30))).isTrue();
        clock.advance(seconds(5));
        keyed.resume();

        await(() -> keyed.stats().idle() == 1);
        assertThat(keyed.keys()).containsExactly("a");
    }

    @Test
    void nothingKeepsAKeyThatGaveUpItsPlace() throws Exception {
        keyed = keyed(1, 1).minPerKey(1).clock(clock).build();
        keyed.acquire("old").close();
        keyed.acquire("new");

        clock.advance(seconds(2));

        assertThat(keyed.keys()).containsExactly("new");
        Invariants.check(keyed);
    }

    @Test
    void theMinimumOfAKeyOutlastsIdlenessButGivesWayToABorrower() throws Exception {
        keyed = keyed(4, 3).minPerKey(3).clock(clock).idleTimeout(seconds(10)).build();
        keyed.acquire("a").close();
        await(() -> keyed.stats().idle() == 3);
        for (int step = 0; step < 30; step++) {
            clock.advance(seconds(1));
        }
        assertThat(keyed.stats().destroyed()).isZero();

        keyed.acquire("b").close();
        clock.advance(seconds(1));

        assertThat(keyed.stats("a").orElseThrow().size()).isEqualTo(2);
        assertThat(keyed.stats("b").orElseThrow().size()).isEqualTo(1);
    }

    @Test
    void suspendingAndDrainingCoverKeysThatComeLater() throws Exception {
        keyed = keyed(1, 5).clock(clock).build();
        keyed.acquire("a").close();

        assertThat(keyed.drain(seconds(30))).isTrue();
        Future<Lease<Widget>> waiter = waiterFor("new");
        assertThat(factory.open).hasValue(0);
        keyed.resume();

        assertThat(result(waiter).get().id).isGreaterThan(1);
    }

    @Test
    void timersHearEveryKey() throws Exception {
        List<Long> held = new CopyOnWriteArrayList<>();
        keyed = keyed(1, 5).clock(clock).build();
        keyed.acquire("old").close();
        keyed.addTimer(new BorrowTimer() {
            @Override
            public void acquired(long waitNanos) {}

            @Override
            public void returned(long heldNanos) {
                held.add(heldNanos);
            }
        });

        for (String key : List.of("old", "new")) {
            try (Lease<Widget> lease = keyed.acquire(key)) {
                clock.jump(Duration.ofNanos(7));
            }
        }

        assertThat(held).containsExactly(7L, 7L);
    }

    @Test
    void aScrapeOfVeryManyKeysSharesOneCountButSeesAnOperatorsChangeAtOnce() throws Exception {
        keyed = keyed(1, 2000).clock(clock).build();
        for (int i = 0; i <= 1000; i++) {
            keyed.acquire("key" + i).close();
        }
        PoolStats first = keyed.stats();

        keyed.acquire("key0");
        assertThat(keyed.stats()).isSameAs(first);
        clock.jump(millis(100));
        assertThat(keyed.stats().inUse()).isEqualTo(1);
        keyed.suspend();
        assertThat(keyed.stats().suspended()).isTrue();
        keyed.resize(0, 3000);
        assertThat(keyed.stats().maxSize()).isEqualTo(3000);
    }
}
