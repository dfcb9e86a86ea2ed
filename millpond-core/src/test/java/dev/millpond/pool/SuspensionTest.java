package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class SuspensionTest extends PoolFixture {
    @Test
    void aSuspendedPoolLendsNothingUntilItResumes() throws Exception {
        start(builder(2, 2));
        pool.suspend();

        assertThat(pool.tryAcquire()).isEmpty();
        Future<Lease<Widget>> borrow = waiter();
        clock.advance(millis(100));
        assertThat(borrow).isNotDone();
        pool.resume();

        assertThat(result(borrow).get().checks).hasValue(1);
    }

    @Test
    void suspendedWaitersKeepTheirDeadlineAndWakeOnClose() {
        start(builder(1, 1));
        pool.suspend();
        Future<Lease<Widget>> brief = waiter(() -> pool.acquire(seconds(1)));
        Future<Lease<Widget>> patient = waiter();

        clock.advance(seconds(1));
        assertThat(failure(brief)).isInstanceOf(PoolTimeoutException.class).hasMessageContaining("suspended");
        pool.close();
        assertThat(failure(patient)).isInstanceOf(PoolClosedException.class);
    }

    @Test
    void drainWaitsForHoldersAndCreationsAndNothingRefillsUntilResume() throws Exception {
        start(builder(2, 3));
        Lease<Widget> lease = pool.acquire();
        factory.onCreate = widget -> hang.enter();
        pool.resize(3, 3);
        await(() -> hang.stuck() == 1);

        Future<Boolean> drained = inThread("drainer", () -> pool.drain(seconds(10)));
        await(() -> pool.stats().destroyed() == 1);
        lease.close();
        await(() -> pool.stats().destroyed() == 2);
        assertThat(drained).isNotDone();
        hang.release();

        assertThat(result(drained)).isTrue();
        pass(seconds(5), seconds(1));
        assertThat(factory.open).hasValue(0);
        assertThat(factory.attempts).hasValue(3);
        pool.resume();
        await(() -> pool.stats().idle() == 3);
    }

    @Test
    void drainSaysWhenSomethingIsStillOpen() throws Exception {
        start(builder(1, 1));
        pool.acquire();

        assertThat(pool.drain(seconds(0))).isFalse();
    }
}
