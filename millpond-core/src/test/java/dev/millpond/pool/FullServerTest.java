package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.PoolOperations;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Pools that share one server's limit, or are held to a share of it. */
class FullServerTest extends PoolFixture {
    private final Deque<CompletableFuture<Lease<Widget>>> load = new ArrayDeque<>();

    /** Starts a pool that wants all of its 20, on a server that admits fewer. */
    private void fillServer(int limit) {
        factory.refusal = Refusal.BUSY;
        factory.onCreate = widget -> {
            if (factory.open.get() >= limit) {
                throw new IOException("too many clients");
            }
        };
        start(builder(limit, 20).validateAfter(seconds(3600)).acquireTimeout(seconds(3600)));
        while (load.size() < 20) {
            load.add(pool.acquireAsync());
        }
        await(() -> pool.stats().createFailures() > 0);
    }

    /** Passes 50 ms, in which one holder returns and borrows again. */
    private void step(Pool<?> other) throws Exception {
        clock.advance(millis(50));
        result(load.remove()).close();
        load.add(pool.acquireAsync());
        await(() -> {
            PoolStats first = pool.stats();
            PoolStats second = other.stats();
            return first.creating() + second.creating() == 0 && first.created() - first.destroyed() == first.size();
        });
    }

    private void run(Duration time) throws Exception {
        for (long left = time.toMillis(); left > 0; left -= 50) {
            step(pool);
        }
    }

    @Test
    void aNewcomerIsServedFromWhatABusyPoolGivesBack() throws Exception {
        fillServer(10);
        try (Pool<Widget> newcomer = builder(0, 20).closeGrace(Duration.ZERO).build()) {
            Future<Lease<Widget>> borrow = newcomer.acquireAsync();

            for (int i = 0; i < 50; i++) {
                step(newcomer);
            }

            result(borrow);
            assertThat(pool.stats().size()).isEqualTo(9);
            assertThat(factory.made).noneMatch(widget -> widget.aborted);
        }
    }

    /** Other pools that want more take some of the places, so one chance is not enough. */
    @Test
    void aNewcomerHasThreeChancesInFiveSecondsAndAsksMoreOftenThanItsRivals() throws Exception {
        fillServer(12);
        try (Pool<Widget> newcomer = builder(0, 20).closeGrace(Duration.ZERO).build()) {
            var unused = newcomer.acquireAsync();
            for (int i = 0; i < 20; i++) {
                step(newcomer);
            }
            assertThat(newcomer.stats().createFailures()).isBetween(7L, 11L);
        }

        run(seconds(4));

        assertThat(pool.stats().destroyed()).isEqualTo(3);
    }

    @Test
    void aPoolThatIsAloneTakesItsPlaceAgainAndLogsOnce() throws Exception {
        fillServer(10);

        run(seconds(21));

        assertThat(pool.stats().destroyed()).isBetween(12L, 13L);
        assertThat(pool.stats().size()).isGreaterThanOrEqualTo(9);
        assertThat(pool.stats().createFailures()).isLessThan(40);
        assertThat(log.lines()).singleElement().asString().contains("too many clients");
    }

    @Test
    void aPoolKeepsWhatANestedBorrowNeeds() throws Exception {
        fillServer(2);

        run(seconds(20));

        assertThat(pool.stats().destroyed()).isZero();
    }

    @Test
    void givingBackEndsWhenTheServerHasRoom() throws Exception {
        fillServer(10);
        factory.onCreate = WidgetFactory.NOTHING;

        run(seconds(10));

        assertThat(pool.stats().size()).isEqualTo(20);
        assertThat(pool.stats().destroyed()).isZero();
    }

    @Test
    void anAllowanceCapsThePoolThroughChangesOfItsSettingsAndDisturbsNoHolder() throws Exception {
        start(builder(4, 4));
        PoolOperations<?> operations = (PoolOperations<?>) pool;
        List<Lease<Widget>> held = borrow(3);

        operations.allow(2, "Its share is 2.");
        pool.resize(5, 6);

        held.forEach(lease -> assertThat(lease.get().isDestroyed()).isFalse());
        held.forEach(Lease::close);
        await(() -> factory.open.get() == 2);
        assertThat(pool.stats())
                .extracting(PoolStats::minSize, PoolStats::maxSize, PoolStats::limit)
                .containsExactly(5, 6, 2);
        borrow(2);
        assertThat(failure(pool.acquireAsync(Duration.ZERO))).hasMessageContaining("Its share is 2.");

        operations.allow(Integer.MAX_VALUE, "");
        await(() -> pool.stats().size() == 5);
    }

    @Test
    void aPlaceThatIsGivenBackStaysFreeForHalfASecond() throws Exception {
        fillServer(10);

        for (int given = 1; given <= 8; given++) {
            for (int i = 0; i < 100 && pool.stats().destroyed() < given; i++) {
                step(pool);
            }
            run(millis(400));
            assertThat(pool.stats().size()).isEqualTo(9);
        }
    }

    @Test
    void aResourceIsGivenBackAsItReturnsEvenIfNobodyWaits() throws Exception {
        fillServer(10);
        await(() -> load.stream().limit(10).allMatch(Future::isDone));
        load.forEach(borrow -> borrow.cancel(false));
        await(() -> pool.stats().waiting() == 0);
        pass(seconds(2), seconds(1));

        result(load.remove()).close();

        assertThat(pool.stats().size()).isEqualTo(9);
    }
}
