package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

@SuppressWarnings("ThreadPriorityCheck") // Yielding only shakes up the interleaving.
class KeyedPoolTest extends KeyedFixture {
    @Test
    void eachKeyHasItsOwnResourcesAndCap() throws Exception {
        keyed = keyed(1, 10).clock(clock).build();
        Widget ofA = keyed.call("a", widget -> widget);

        assertThat(keyed.acquire("b").get()).isNotSameAs(ofA);
        assertThat(keyed.acquire("a").get()).isSameAs(ofA);
        assertThat(keyed.tryAcquire("a")).isEmpty();
        Future<Lease<Widget>> borrow = waiterFor("a");
        clock.advance(seconds(30));
        assertThat(failure(borrow)).hasMessageContainingAll(name + "[a]", "exhausted");
    }

    @Test
    void aBusyKeyTakesOverAllOfAnIdleKeysCapacity() throws Exception {
        keyed = keyed(3, 3).clock(clock).build();
        List.of(keyed.acquire("idle"), keyed.acquire("idle"), keyed.acquire("idle"))
                .forEach(Lease::close);
        clock.advance(millis(100));

        List<Lease<Widget>> leases = List.of(keyed.acquire("busy"), keyed.acquire("busy"), keyed.acquire("busy"));

        assertThat(leases).allMatch(lease -> lease.get().id > 3);
        assertThat(factory.mostOpen).hasValue(3);
    }

    @Test
    void aKeyWithNothingGetsTheNextResourceThatComesBackBeforeABusyKeysOwnWaiters() throws Exception {
        keyed = keyed(2, 2).clock(clock).build();
        Lease<Widget> first = keyed.acquire("busy");
        keyed.acquire("busy");
        Future<Lease<Widget>> own = waiterFor("busy");
        clock.advance(millis(5));
        Future<Lease<Widget>> newcomer = waiterFor("new");

        first.close();

        assertThat(result(newcomer).get().id).isEqualTo(3);
        assertThat(own).isNotDone();
        assertThat(keyed.size()).isEqualTo(2);
    }

    @Test
    void aKeyWhoseServerIsDownCostsTheOthersNothing() throws Exception {
        keyed = keyed(2, 2).clock(clock).build();
        Future<Lease<Widget>> doomed = waiterFor("down");
        await(() -> keyed.size() == 0);

        assertThat(keyed.acquire("up").get()).isNotSameAs(keyed.acquire("up").get());
        clock.advance(seconds(30));
        assertThat(failure(doomed)).hasRootCauseMessage("refused");
    }

    @Test
    void anUnusedKeyIsForgottenAndWorksAgainLater() throws Exception {
        keyed = keyed(2, 2).clock(clock).idleTimeout(seconds(10)).build();
        Widget old = keyed.call("a", widget -> widget);
        clock.advance(seconds(9));
        assertThat(keyed.keyCount()).isEqualTo(1);

        await(() -> {
            clock.advance(seconds(1));
            return keyed.keyCount() == 0;
        });

        assertThat(old.destructions).hasValue(1);
        assertThat(keyed.stats("a")).isEmpty();
        assertThat(keyed.acquire("a").get()).isNotSameAs(old);
    }

    @Test
    void keysWithOneHashKeepTheirOwnResources() throws Exception {
        keyed = keyed(1, 10).clock(clock).build();
        assertThat("Aa".hashCode()).isEqualTo("BB".hashCode());
        Widget first = keyed.call("Aa", widget -> widget);
        Widget second = keyed.call("BB", widget -> widget);

        for (int round = 0; round < 3; round++) {
            assertThat(keyed.<Widget, RuntimeException>call("Aa", widget -> widget))
                    .isSameAs(first);
            assertThat(keyed.<Widget, RuntimeException>call("BB", widget -> widget))
                    .isSameAs(second);
        }
    }

    @Test
    void aKeyObjectThatIsChangedAndUsedAgainNeverGetsItsFormerResources() throws Exception {
        try (KeyedPool<List<Integer>, Integer> byList = KeyedPool.<List<Integer>, Integer>builder(key -> {
                    Integer tenant = key.get(0);
                    return () -> tenant;
                })
                .name(name)
                .build()) {
            List<Integer> key = new ArrayList<>(List.of(0));
            for (int tenant : List.of(0, 0, 1024)) { // Their hashes differ only in high bits.
                key.set(0, tenant);
                try (Lease<Integer> lease = byList.acquire(key)) {
                    assertThat(lease.get()).isEqualTo(tenant);
                }
            }
        }
    }

    @Test
    @SuppressWarnings("UnusedVariable") // Clearing the variable is what lets the key go.
    void nothingKeepsAForgottenKeyAlive() throws Exception {
        keyed = keyed(1, 10).clock(clock).build();
        String key = "tenant " + name;
        WeakReference<String> weak = new WeakReference<>(key);
        keyed.acquire(key).close();
        keyed.acquire(key).close();

        keyed.evict(key);
        key = null;

        await(() -> {
            System.gc();
            return weak.get() == null;
        });
    }

    @Test
    void tenThousandKeysNeedNoThreadEach() throws Exception {
        try (KeyedPool<Integer, Object> many = KeyedPool.<Integer, Object>builder(key -> Object::new)
                .name(name)
                .maxTotal(10_000)
                .build()) {
            for (int key = 0; key < 10_000; key++) {
                many.acquire(key).close();
            }

            assertThat(many.keyCount()).isEqualTo(10_000);
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().contains(name))
                    .hasSizeLessThan(100);
        }
    }

    @Test
    void withMoreBusyKeysThanPlacesEveryBorrowIsServedWithinTheTotal() throws Exception {
        // No creation becomes overdue on this clock, so the total is exact.
        keyed = keyed(2, 3)
                .idleTimeout(millis(1))
                .clock(() -> System.nanoTime() / 20)
                .build();
        List<Future<Integer>> threads = new ArrayList<>();
        for (int seed = 0; seed < 8; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            threads.add(inThread("borrower", () -> {
                int mostHolders = 0;
                for (int i = 0; i < 100; i++) {
                    try (Lease<Widget> lease = keyed.acquire("key" + random.nextInt(6))) {
                        mostHolders = Math.max(mostHolders, lease.get().holders.incrementAndGet());
                        Thread.yield();
                        lease.get().holders.decrementAndGet();
                    }
                }
                return mostHolders;
            }));
        }
        for (Future<Integer> thread : threads) {
            assertThat(thread.get()).isEqualTo(1);
        }
        keyed.close();

        assertThat(factory.mostOpen).hasValueLessThanOrEqualTo(3);
        assertThat(factory.made).allMatch(widget -> widget.destructions.get() == 1);
        assertThatThrownBy(() -> keyed.acquire("key1")).isInstanceOf(PoolClosedException.class);
    }

    @Test
    void anUnreachableKeyIsNotProbedForEver() throws Exception {
        factory.onCreate = widget -> hang.enter();
        keyed = keyed(1, 1).clock(clock).idleTimeout(seconds(3)).build();
        assertThat(keyed.tryAcquire("slow")).isEmpty();

        for (int second = 0; second < 10; second++) {
            clock.advance(seconds(1));
        }

        assertThat(keyed.size()).isZero();
        assertThat(factory.attempts).hasValueLessThanOrEqualTo(4);
        hang.release();
    }

    @Test
    void aSecondBorrowIsNotStarvedByKeysThatAreUsedJustOftenEnoughToStayWarm() throws Exception {
        keyed = keyed(2, 2).clock(clock).build();
        keyed.acquire("nested");
        keyed.acquire("warm").close();
        Future<Lease<Widget>> second = waiterFor("nested");

        for (int step = 0; step < 20; step++) {
            keyed.tryAcquire("warm").orElseThrow().close();
            clock.advance(millis(50));
        }

        assertThat(result(second).get().id).isEqualTo(3);
    }

    @Test
    void aFreePlaceGoesToAKeyThatHasLostItsLastBeforeOneThatWantsMore() throws Exception {
        keyed = keyed(3, 2).clock(clock).build();
        keyed.acquire("known").close();
        clock.advance(millis(100));
        keyed.acquire("busy");
        keyed.acquire("other");
        List<Future<Lease<Widget>>> more = List.of(waiterFor("busy"), waiterFor("other"));
        Future<Lease<Widget>> first = waiterFor("known");

        keyed.resize(0, 3);

        result(first);
        assertThat(more).noneMatch(Future::isDone);
    }
}
