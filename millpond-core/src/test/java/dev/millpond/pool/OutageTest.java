package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Settings;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.LeasingPool;
import dev.millpond.pool.internal.Lender;
import dev.millpond.pool.internal.slot.Request;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class OutageTest extends PoolFixture {
    private final ConnectException refused = new ConnectException("Connection refused");

    private void startDown(PoolBuilder<Widget> builder) {
        factory.onCreate = WidgetFactory.throwing(refused);
        pool = builder.build();
    }

    @Test
    void anOutageCostsFewAttemptsAndTwoLogLinesAndEndsWithinASecond() throws Exception {
        List<Health> heard = new CopyOnWriteArrayList<>();
        startDown(builder(5, 10).listener(new PoolListener() {
            @Override
            public void onHealthChange(String pool, Health from, Health to) {
                heard.add(to);
            }
        }));
        Future<Lease<Widget>> borrow = waiter();

        pass(seconds(6), millis(50));
        assertThat(factory.attempts).hasValueBetween(8, 16);
        assertThat(pool.stats().lastFailure()).containsSame(refused);

        factory.onCreate = WidgetFactory.NOTHING;
        pass(seconds(1), millis(50));

        assertThat(result(borrow)).isNotNull();
        assertThat(pool.stats().lastFailure()).isEmpty();
        await(() -> log.lines().size() == 2 && heard.size() == 2);
        assertThat(log.records().get(0).getThrown()).isSameAs(refused);
        assertThat(log.lines().get(1)).contains("works again");
        assertThat(heard).containsExactly(Health.DOWN, Health.HEALTHY);
    }

    @Test
    void aBorrowerWaitsToItsDeadlineAndGetsTheLastFailure() {
        startDown(builder(0, 1).acquireTimeout(seconds(2)));
        Future<Lease<Widget>> borrow = waiter();

        pass(millis(1900), millis(100));
        assertThat(borrow).isNotDone();
        clock.advance(millis(100));

        assertThat(failure(borrow))
                .isInstanceOf(PoolTimeoutException.class)
                .hasMessageContainingAll("unreachable", "Connection refused")
                .hasCause(refused);
    }

    @Test
    void idleResourcesAreLentWhileCreationFails() throws Exception {
        start(builder(2, 10).failFast(true));
        factory.onCreate = WidgetFactory.throwing(refused);
        pool.resize(5, 10);
        await(() -> pool.stats().creating() == 0);

        assertThat(borrow(2)).hasSize(2);
        assertThat(pool.health()).isEqualTo(Health.DEGRADED);
    }

    @Test
    void failFastRefusesDuringAnOutageAndResumesAfterAProbe() throws Exception {
        startDown(builder(0, 2).failFast(true));

        assertThatThrownBy(pool::acquire)
                .isInstanceOf(PoolRefusedException.class)
                .hasCause(refused);
        assertThatThrownBy(pool::acquire)
                .isInstanceOf(PoolRefusedException.class)
                .hasCause(refused);
        assertThat(factory.attempts).hasValue(1);

        factory.onCreate = WidgetFactory.NOTHING;
        pass(seconds(1), millis(100));
        assertThat(pool.acquire()).isNotNull();
    }

    @Test
    void aWrongLoginIsRetriedRarelyButAtOnceAfterARenewal() {
        factory.refusal = Refusal.CREDENTIALS;
        startDown(builder(10, 10));

        pass(seconds(60), millis(500));
        assertThat(factory.attempts).hasValueBetween(3, 5);

        factory.onCreate = WidgetFactory.NOTHING;
        pool.renew();
        await(() -> pool.stats().idle() == 10);
    }

    @Test
    void aFullServerIsBackPressureNotAnOutage() throws Exception {
        start(builder(1, 10).failFast(true));
        Lease<Widget> lease = pool.acquire();
        factory.refusal = Refusal.BUSY;
        factory.onCreate = WidgetFactory.throwing(new IOException("too many clients"));
        Future<Lease<Widget>> borrow = waiter();

        pass(seconds(3), millis(50));
        assertThat(factory.attempts).hasValueBetween(3, 9);
        assertThat(pool.health()).isEqualTo(Health.SATURATED);
        lease.close();
        result(borrow).close();

        pass(seconds(10), seconds(1));
        assertThat(pool.stats().lastFailure()).isEmpty();
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aFactoryThatReturnsNullHasFailed() {
        try (Pool<Object> nulls = Pool.builder(() -> null).failFast(true).build()) {
            assertThatThrownBy(nulls::acquire)
                    .isInstanceOf(PoolRefusedException.class)
                    .hasMessageContaining("null");
        }
    }

    @Test
    void aChangedPasswordIsTriedOnceNotByEveryReplacement() {
        start(builder(20, 20));
        factory.refusal = Refusal.CREDENTIALS;
        factory.onCreate = WidgetFactory.throwing(refused);

        pool.renew();

        await(() -> pool.stats().destroyed() == 20 && pool.stats().creating() == 0);
        assertThat(factory.attempts).hasValue(21);
    }

    @Test
    void anOutageEndsWhenThePoolHasNoRoomLeftToProbe() {
        start(builder(1, 2));
        factory.onCreate = WidgetFactory.throwing(refused);
        pool.resize(2, 2);
        await(() -> pool.health() == Health.DEGRADED);

        pool.resize(1, 1);
        clock.advance(millis(10));

        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void resumingEndsTheBackOff() {
        startDown(builder(1, 1));
        await(() -> pool.stats().createFailures() == 1);
        factory.onCreate = WidgetFactory.NOTHING;

        pool.suspend();
        pool.resume();

        await(() -> pool.stats().idle() == 1);
    }

    @Test
    void aFullServerIsNotAskedAgainForAReplacementThatNobodyNeeds() throws Exception {
        start(builder(0, 2));
        Lease<Widget> lease = pool.acquire();
        factory.refusal = Refusal.BUSY;
        factory.onCreate = WidgetFactory.throwing(new IOException("too many clients"));
        lease.repair(new IOException());
        await(() -> pool.stats().createFailures() == 1);

        pass(seconds(3), seconds(1));

        assertThat(factory.attempts).hasValue(2);
    }

    @Test
    void anOutageHasIdleResourcesCheckedSoThatHealthTellsTheTruth() {
        start(builder(1, 2));
        clock.advance(seconds(1));
        factory.made.get(0).dead = true;
        factory.onCreate = WidgetFactory.throwing(refused);

        pool.resize(2, 2);

        await(() -> pool.stats().size() == 0);
        assertThat(pool.health()).isEqualTo(Health.DOWN);
    }

    @Test
    void aBorrowerThatWillNotWaitOutAnOutageGetsItsOwnAttemptUnlessTheLoginIsWrong() {
        factory.onCreate = WidgetFactory.throwing(refused);
        Settings empty = Settings.defaults().with(PoolSettings.MIN_SIZE, 0);
        Lender<Widget> lender = Lender.start(factory, new PoolSpec(name, empty, clock, null, List.of(), null), false);
        pool = new LeasingPool<>(lender);
        Callable<?> borrow =
                () -> lender.acquireOrFail(Request.PLAIN, seconds(30).toNanos());

        for (Refusal refusal :
                List.of(Refusal.UNREACHABLE, Refusal.UNREACHABLE, Refusal.CREDENTIALS, Refusal.CREDENTIALS)) {
            factory.refusal = refusal;
            assertThat(failure(waiter(borrow)))
                    .isInstanceOf(PoolRefusedException.class)
                    .hasCause(refused);
        }

        assertThat(factory.attempts).hasValue(3);
    }

    @Test
    void aPoolThatNobodyAsksStillLearnsThatTheServerIsBack() {
        startDown(builder(0, 1));
        assertThat(pool.tryAcquire()).isEmpty();
        await(() -> pool.stats().createFailures() == 1);
        pass(seconds(3), seconds(1));
        assertThat(pool.health()).isEqualTo(Health.DOWN);

        factory.onCreate = WidgetFactory.NOTHING;
        pass(seconds(1), seconds(1));

        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
    }
}
