package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.pool.RemoteFactory.Refusal;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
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
}
