package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RenewalTest extends PoolFixture {
    private PoolBuilder<Widget> aging(int min, int max) {
        return builder(min, max)
                .maxLifetime(seconds(100))
                .keepaliveTime(seconds(0))
                .validateAfter(seconds(999));
    }

    @Test
    void resourcesBornTogetherAreRenewedAtDifferentTimesAndNobodyWaits() {
        start(aging(20, 20));
        clock.advance(seconds(74));
        assertThat(pool.stats().created()).isEqualTo(20);

        Set<Integer> times = new HashSet<>();
        for (int step = 0; step < 150; step++) {
            long before = pool.stats().created();
            clock.advance(millis(200));
            pool.tryAcquire().orElseThrow().close();
            await(() -> pool.stats().size() == 20);
            if (pool.stats().created() > before) {
                times.add(step);
            }
        }

        assertThat(factory.made.subList(0, 20)).allMatch(Widget::isDestroyed);
        assertThat(times).hasSizeGreaterThan(8).anyMatch(step -> step < 100);
        assertThat(factory.mostOpen).hasValue(20);
    }

    @Test
    void atTheMaximumRenewalClosesFirstAndOneAtATime() {
        start(aging(4, 4));
        factory.onCreate = widget -> hang.enter();

        clock.advance(seconds(100));
        await(() -> hang.stuck() == 1);
        for (int i = 0; i < 9; i++) {
            clock.advance(millis(100));
        }

        assertThat(factory.open).hasValue(3);
        assertThat(hang.stuck()).isEqualTo(1);
    }

    @Test
    void withRoomTheSuccessorComesFirst() {
        start(aging(1, 2));
        factory.onCreate = widget -> hang.enter();

        clock.advance(seconds(100));
        await(() -> hang.stuck() == 1);
        Lease<Widget> old = pool.tryAcquire().orElseThrow();
        hang.release();
        await(() -> pool.stats().created() == 2);
        assertThat(old.get().isDestroyed()).isFalse();
        old.close();

        await(() -> factory.made.get(0).isDestroyed());
        assertThat(pool.stats().size()).isEqualTo(1);
    }

    @Test
    void oldResourcesAreKeptWhileNoNewOneCanBeHad() {
        start(aging(3, 3));
        factory.onCreate = WidgetFactory.throwing(new IOException("down"));

        clock.advance(seconds(100));
        await(() -> pool.stats().createFailures() > 0);
        pass(seconds(20), seconds(1));

        assertThat(pool.stats().size()).isEqualTo(2);
    }

    @Test
    void afterRenewNothingOldIsLentNotEvenACreationInFlight() throws Exception {
        start(builder(2, 3));
        List<Lease<Widget>> leases = borrow(2);
        factory.onCreate = widget -> hang.enter();
        Future<Lease<Widget>> borrow = waiter();
        await(() -> hang.stuck() == 1);

        pool.renew();
        assertThat(leases.get(0).get().isDestroyed()).isFalse();
        leases.forEach(Lease::close);
        hang.release();

        assertThat(result(borrow).get().id).isGreaterThan(3);
        assertThat(borrow(2)).allMatch(lease -> lease.get().id > 3);
    }

    @Test
    void stopgapsAreLentAndRetriedWithBackOffUntilAProperResourceReplacesThemAll() throws Exception {
        factory.onCreate = widget -> widget.stopgap = true;
        start(aging(3, 3));

        for (int i = 0; i < 100; i++) {
            clock.advance(millis(100));
            await(() -> pool.stats().size() == 3);
        }
        assertThat(factory.attempts).hasValueBetween(3 + 4, 3 + 7);
        assertThat(pool.<Boolean, RuntimeException>call(widget -> widget.stopgap))
                .isTrue();

        factory.onCreate = WidgetFactory.NOTHING;
        clock.advance(seconds(4));

        await(() -> factory.made.stream().allMatch(widget -> widget.isDestroyed() == widget.stopgap));
        assertThat(borrow(3)).noneMatch(lease -> lease.get().stopgap);
    }

    /** Passes time in a pool of one, letting each renewal end. */
    private void renewFor(Duration time) {
        for (long left = time.toMillis(); left > 0; left -= 100) {
            clock.advance(millis(100));
            await(() -> pool.stats().size() == 1);
        }
    }

    @Test
    void aSecondRunOfStopgapsIsRetriedAsSoonAsTheFirst() {
        factory.onCreate = widget -> widget.stopgap = true;
        start(aging(1, 1));
        renewFor(seconds(10));
        factory.onCreate = WidgetFactory.NOTHING;
        renewFor(seconds(4));
        int before = factory.attempts.get();

        factory.onCreate = widget -> widget.stopgap = true;
        pool.renew();
        renewFor(seconds(1));

        assertThat(factory.attempts).hasValueGreaterThan(before + 2);
    }

    @Test
    void aLongLeaseHoldsUpTheRenewalOfOthersForASecond() throws Exception {
        start(aging(1, 1));
        pool.acquire();
        clock.advance(seconds(1));
        pool.resize(2, 2);
        await(() -> pool.stats().idle() == 1);

        clock.advance(seconds(100));
        assertThat(pool.stats().size()).isEqualTo(2);
        clock.advance(seconds(1));

        await(factory.made.get(1)::isDestroyed);
    }

    @Test
    void theOldestIsRenewedFirstWhereverItStands() throws Exception {
        start(aging(2, 2));
        clock.advance(seconds(1));
        pool.acquire().repair(new IOException());
        await(() -> pool.stats().created() == 3);
        factory.onCreate = widget -> hang.enter();

        clock.advance(seconds(100));

        await(() -> hang.stuck() == 1);
        assertThat(factory.made).extracting(Widget::isDestroyed).containsExactly(true, true, false);
    }
}
