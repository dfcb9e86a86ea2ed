package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.Health;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.Invariants;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SlowFactoryTest extends PoolFixture {
    @Test
    void aSlowStartIsNoOutageAndThePoolLearnsHowLongToWait() throws Exception {
        Semaphore finish = new Semaphore(0, true);
        factory.onCreate = widget -> finish.acquireUninterruptibly();
        pool = builder(1, 1).build();
        await(() -> finish.getQueueLength() == 1);

        for (int step = 0; step < 35; step++) {
            clock.advance(millis(100));
            assertThat(pool.health()).isEqualTo(Health.HEALTHY);
        }
        await(() -> finish.getQueueLength() == 2);
        finish.release();
        await(() -> pool.stats().size() == 1);
        finish.release();
        await(() -> pool.stats().destroyed() == 1);

        pool.renew();
        await(() -> finish.getQueueLength() == 1);
        clock.advance(millis(3500));
        assertThat(pool.stats().overdue()).isZero();
        finish.release();
        assertThat(pool.acquire().get().id).isEqualTo(3);
        assertThat(log.lines()).isEmpty();
    }

    @Test
    void aFirstCreationThatHangsOnIsAnOutage() {
        factory.onCreate = widget -> hang.enter();
        pool = builder(0, 1).build();
        assertThat(pool.tryAcquire()).isEmpty();

        clock.advance(seconds(9));
        assertThat(pool.health()).isEqualTo(Health.HEALTHY);
        clock.advance(seconds(1));

        assertThat(pool.health()).isEqualTo(Health.DOWN);
    }

    @Test
    void slowDestructionsAreBoundedLeaveRoomForCreationsAndAreAllWaitedForByClose() throws Exception {
        start(builder(1000, 2000).idleTimeout(seconds(3600)));
        factory.onDestroy = widget -> hang.enter();
        pool.renew();
        await(() -> hang.stuck() >= 100 && pool.stats().size() == 1000);

        Future<Integer> closing = inThread("closer", () -> {
            pool.close();
            return factory.open.get();
        });
        await(() -> pool.stats().size() == 0);

        assertThat(hang.stuck()).isLessThanOrEqualTo(128);
        hang.release();
        assertThat(result(closing)).isZero();
    }

    @Test
    void aCancelOrAnAbortThatHangsHoldsUpTheDestructionForHalfASecond() throws Exception {
        WidgetFactory cancelling = new WidgetFactory() {
            @Override
            public void cancel(Widget widget) {
                hang.enter();
            }
        };
        cancelling.onAbort = widget -> hang.enter();
        start(Pool.builder(cancelling).clock(clock).maxSize(1).reclaimAfter(seconds(1)));
        Widget widget = pool.acquire().get();

        clock.advance(seconds(1));
        await(() -> hang.stuck() == 1);
        assertThat(widget.aborted).isFalse();
        clock.advance(millis(500));
        await(() -> hang.stuck() == 2);
        assertThat(widget.isDestroyed()).isFalse();
        clock.advance(millis(500));

        assertThat(pool.acquire().get().id).isEqualTo(2);
        assertThat(widget.destructions).hasValue(1);
    }

    @Test
    void aNewLoginEndsTheBackOffWithoutTheOldOneBeingTriedMeanwhile() throws Exception {
        AtomicBoolean rotated = new AtomicBoolean();
        AtomicInteger asked = new AtomicInteger();
        WidgetFactory rotating = new WidgetFactory() {
            @Override
            public boolean hasNewLogin() {
                boolean answer = rotated.get();
                asked.incrementAndGet();
                return answer;
            }
        };
        rotating.refusal = Refusal.CREDENTIALS;
        rotating.onCreate = WidgetFactory.throwing(new IOException("wrong password"));
        pool = Pool.builder(rotating).clock(clock).build();
        await(() -> pool.stats().createFailures() == 1);
        rotating.onCreate = WidgetFactory.NOTHING;

        clock.advance(millis(500));
        await(() -> asked.get() == 1);
        assertThat(rotating.attempts).hasValue(1);
        rotated.set(true);
        clock.advance(millis(500));

        assertThat(pool.acquire().get().id).isEqualTo(2);
    }

    @Test
    void hungQuestionsForANewLoginComeOneAtATimeAndAreCapped() {
        WidgetFactory asking = new WidgetFactory() {
            @Override
            public boolean hasNewLogin() {
                hang.enter();
                return false;
            }
        };
        asking.refusal = Refusal.CREDENTIALS;
        asking.onCreate = WidgetFactory.throwing(new IOException("wrong password"));
        pool = Pool.builder(asking).clock(clock).maxSize(1).build();
        await(() -> pool.stats().createFailures() == 1);

        pass(seconds(3), millis(500));
        assertThat(Invariants.callsInFlight(pool)).isEqualTo(1);

        pass(seconds(300), seconds(5));
        assertThat(pool.stats().overdue()).isEqualTo(18);
    }
}
