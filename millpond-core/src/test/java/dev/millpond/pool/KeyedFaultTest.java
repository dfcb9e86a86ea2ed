package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.internal.KeyedLeasingPool;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Keys that fail or hang, beside keys that work. */
class KeyedFaultTest extends KeyedFixture {
    @Test
    void manyHungKeysTakeNothingFromABusyOne() throws Exception {
        keyed = keyed(8, 20).clock(clock).build();
        borrow("busy", 8).forEach(Lease::close);
        for (int key = 0; key < 60; key++) {
            assertThat(waiterFor("hung" + key)).isNotDone();
        }

        for (int step = 0; step < 200; step++) {
            borrow("busy", 8).forEach(Lease::close);
            clock.advance(millis(50));
        }

        assertThat(factory.attempts).hasValue(8);
        assertThat(keyed.stats().creating()).as("the share of failing keys").isLessThanOrEqualTo(6);
        assertThat(keyed.health()).isEqualTo(Health.DEGRADED);
    }

    @Test
    void hungCallsAreCappedForTheWholePoolAndANewKeyWithAWaiterIsStillServed() throws Exception {
        keyed = keyed(10, 100).clock(clock).build();

        for (int key = 0; key < 1000; key++) {
            assertThat(keyed.tryAcquire("hung" + key)).isEmpty();
            if (key % 100 == 99) {
                clock.advance(seconds(1));
            }
        }

        assertThat(keyed.stats().overdue() + keyed.stats().creating()).isBetween(128, 192);
        assertThat(keyed.acquire("healthy").get().id).isEqualTo(1);
    }

    @Test
    void evenKeysWithWaitersHangOnlySoManyThreadsAndThoseAreInterrupted() {
        keyed = keyed(10, 100).clock(clock).build();
        for (int key = 0; key < 300; key++) {
            assertThat(keyed.acquireAsync("hung" + key)).isNotDone();
        }

        for (int second = 0; second < 20; second++) {
            clock.advance(seconds(1));
        }

        assertThat(keyed.stats().overdue() + keyed.stats().creating()).isBetween(256, 264);
        await(() -> hang.interrupts() >= 128);
    }

    @Test
    void aFailingKeyThatNobodyWantsIsNotProbedAndTheLogNamesAFewAndCountsTheRest() {
        keyed = keyed(10, 100).clock(clock).build();
        for (int key = 1; key <= 500; key++) {
            assertThat(keyed.tryAcquire("down" + key)).isEmpty();
            int failures = key;
            await(() -> keyed.stats().createFailures() == failures);
        }

        for (int step = 0; step < 101; step++) {
            clock.advance(millis(100));
        }
        assertThat(badAttempts).hasValue(500);
        assertThat(keyed.keys()).isEmpty();
        assertThat(keyed.health()).isEqualTo(Health.HEALTHY);
        keyed.close();

        List<String> lines = log.lines();
        assertThat(lines).hasSize(21).startsWith(name + "[down1]: cannot create resources");
        assertThat(lines.get(20)).contains("480 more lines");
    }

    @Test
    void aPasswordInAKeyStaysOutOfTheLog() throws Exception {
        keyed = keyed(10, 100).clock(clock).build();
        assertThat(keyed.tryAcquire("down://app:hunter2@cache")).isEmpty();

        await(() -> !log.lines().isEmpty());
        assertThat(log.lines().get(0)).contains("@cache]").doesNotContain("hunter2");
    }

    @Test
    void aResourceStaysWhenTheOtherKeysWaiterHasLeft() throws Exception {
        keyed = keyed(1, 1).clock(clock).acquireTimeout(seconds(1)).build();
        Lease<Widget> held = keyed.acquire("kept");
        Future<Lease<Widget>> late = waiterFor("late");
        clock.jump(seconds(1));
        assertThat(failure(late)).hasMessageContaining("exhausted at the total");

        held.close();

        assertThat(keyed.acquire("kept").get().id).isEqualTo(1);
    }

    @Test
    void aFailingKeyEvictsNothingUntilItHasGoneFiveSecondsWithoutATry() throws Exception {
        keyed = keyed(2, 2).clock(clock).build();
        clock.advance(seconds(60));
        Future<Lease<Widget>> borrow = waiterFor("down");
        await(() -> keyed.size() == 0);
        borrow("up", 2).forEach(Lease::close);
        mended = true;

        for (int step = 0; step < 49; step++) {
            clock.advance(millis(100));
        }
        assertThat(keyed.stats("up").orElseThrow().size()).isEqualTo(2);
        clock.advance(millis(100));

        assertThat(result(borrow).get().id).isEqualTo(-1);
    }

    @Test
    void aHungKeyDoesNotHoldUpTheRetryOfAnotherWhileThereIsRoom() throws Exception {
        keyed = keyed(1, 10).clock(clock).build();
        assertThat(waiterFor("hung")).isNotDone();
        clock.advance(seconds(1));
        await(() -> hang.stuck() == 2);
        Future<Lease<Widget>> borrow = waiterFor("down");
        await(() -> keyed.stats().createFailures() == 1);
        mended = true;

        clock.advance(millis(50));

        assertThat(result(borrow).get().id).isEqualTo(-1);
    }

    @Test
    void aKeyThatOnceFailedToGrowStarvesNoNewKeyAndBecomesHealthyAgain() throws Exception {
        keyed = keyed(4, 4).clock(clock).build();
        borrow("a", 2);
        factory.onCreate = WidgetFactory.throwing(new IOException("full"));
        assertThat(waiterFor("a")).isNotDone();
        await(() -> keyed.stats().createFailures() == 1);
        factory.onCreate = WidgetFactory.NOTHING;
        List<Lease<Widget>> ofB = borrow("b", 2);
        clock.advance(seconds(6));
        Future<Lease<Widget>> newcomer = waiterFor("c");

        ofB.get(0).close();

        assertThat(result(newcomer).get().id).isEqualTo(6);
        clock.advance(seconds(5));
        assertThat(keyed.health()).isEqualTo(Health.SATURATED);
    }

    @Test
    void aKeyThatFailsFastIsProbedByItsRefusedBorrowers() throws Exception {
        keyed = keyed(1, 2)
                .clock(clock)
                .settings(Settings.defaults().with(PoolSettings.FAIL_FAST, true))
                .build();
        assertThatThrownBy(() -> keyed.acquire("down")).isInstanceOf(PoolRefusedException.class);
        assertThat(keyed.health()).isEqualTo(Health.DOWN);
        mended = true;
        clock.advance(seconds(2));

        assertThatThrownBy(() -> keyed.acquire("down")).isInstanceOf(PoolRefusedException.class);

        await(() -> keyed.stats().idle() == 1);
        assertThat(keyed.health()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aFailingKeyThatNobodyWantsIsNotTickedUntilItIsForgotten() {
        keyed = keyed(1, 2).clock(clock).acquireTimeout(millis(10)).build();
        Future<Lease<Widget>> borrow = waiterFor("down");
        await(() -> keyed.stats().createFailures() == 1);
        clock.advance(millis(10));
        assertThat(failure(borrow)).isInstanceOf(PoolTimeoutException.class);

        Watched key =
                ((KeyedLeasingPool<String, Widget>) keyed).lenderOf("down").entries();

        assertThat(key.tick(clock.nanoTime(), 0)).isGreaterThan(seconds(9).toNanos());
    }

    @Test
    void aKeyWithAWrongLoginIsRememberedBeyondItsBackOff() {
        factory.refusal = RemoteFactory.Refusal.CREDENTIALS;
        factory.onCreate = WidgetFactory.throwing(new IOException("wrong password"));
        keyed = keyed(1, 2).clock(clock).build();
        assertThat(keyed.tryAcquire("a")).isEmpty();
        await(() -> keyed.stats().createFailures() == 1);

        clock.advance(seconds(13));
        assertThat(keyed.keys()).containsExactly("a");
        clock.advance(seconds(2));
        assertThat(keyed.keys()).isEmpty();
    }

    @Test
    void aKeyThatNobodyWantsIsNotAskedForANewLogin() {
        WidgetFactory rotating = new WidgetFactory() {
            @Override
            public boolean hasNewLogin() {
                hang.enter();
                return false;
            }
        };
        rotating.refusal = RemoteFactory.Refusal.CREDENTIALS;
        rotating.onCreate = WidgetFactory.throwing(new IOException("wrong password"));
        keyed = KeyedPool.<String, Widget>builder(key -> rotating).clock(clock).build();
        assertThat(keyed.tryAcquire("a")).isEmpty();
        await(() -> keyed.stats().createFailures() == 1);

        clock.advance(seconds(1));
        clock.advance(seconds(5));

        assertThat(keyed.stats().overdue()).isZero();
    }

    @Test
    void aKeyThatCannotCreateKeepsItsOldResourceWhenTheTotalIsFull() throws Exception {
        keyed = keyed(2, 2)
                .clock(clock)
                .settings(Settings.defaults().with(PoolSettings.MAX_LIFETIME, seconds(4)))
                .build();
        Lease<Widget> old = keyed.acquire("a");
        factory.onCreate = WidgetFactory.throwing(new IOException("down"));
        assertThat(keyed.tryAcquire("a")).isEmpty();
        await(() -> keyed.stats().createFailures() == 1);
        factory.onCreate = WidgetFactory.NOTHING;
        keyed.acquire("b");
        old.close();

        clock.advance(seconds(4));

        assertThat(keyed.acquire("a").get().id).isEqualTo(1);
    }
}
