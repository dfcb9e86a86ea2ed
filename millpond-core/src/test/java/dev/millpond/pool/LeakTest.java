package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.monitor.PoolListener;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LeakTest extends PoolFixture {
    @Test
    void aLongLeaseIsReportedOnceWithItsBorrowsStack() throws Exception {
        List<StackTraceElement[]> stacks = new CopyOnWriteArrayList<>();
        start(builder(1, 1).leakThreshold(seconds(5)).listener(new PoolListener() {
            @Override
            public void onLeak(String pool, String thread, Duration held, StackTraceElement[] stack) {
                stacks.add(stack);
            }
        }));
        Lease<Widget> lease = pool.acquire();

        pass(seconds(20), seconds(1));
        assertThat(lease.get().isDestroyed()).isFalse();
        lease.close();
        pool.close();

        assertThat(stacks).hasSize(1);
        assertThat(stacks.get(0)).anyMatch(frame -> frame.getClassName().equals(LeakTest.class.getName()));
        assertThat(log.lines())
                .singleElement()
                .asString()
                .contains(Thread.currentThread().getName(), "5.0 s");
    }

    @Test
    void aReclaimedResourceIsDestroyedAndItsLateCloseIsHarmless() throws Exception {
        start(builder(1, 1).reclaimAfter(seconds(5)));
        Lease<Widget> leaked = pool.acquire();
        Widget widget = leaked.get();

        clock.advance(seconds(5));
        Lease<Widget> next = pool.acquire();
        leaked.close();

        assertThat(widget.aborted && widget.isDestroyed()).isTrue();
        assertThat(widget.resets).hasValue(0);
        assertThatThrownBy(leaked::get).isInstanceOf(IllegalStateException.class);
        assertThat(next.get()).isNotSameAs(widget);
        assertThat(pool.tryAcquire()).isEmpty();
    }

    @Test
    void manyShortLeasesAreNotOneLongOne() throws Exception {
        start(builder(1, 1).reclaimAfter(seconds(5)));

        for (int i = 0; i < 10; i++) {
            try (Lease<Widget> lease = pool.acquire()) {
                clock.advance(seconds(4));
            }
        }

        assertThat(pool.stats().created()).isEqualTo(1);
    }

    @Test
    void anIdleResourceKeepsNoThreadAlive() throws Exception {
        start(builder(1, 1));
        WeakReference<Thread> borrower =
                result(inThread("gone", () -> pool.call(widget -> new WeakReference<>(Thread.currentThread()))));

        clock.advance(millis(100));

        await(() -> {
            System.gc();
            return borrower.refersTo(null);
        });
    }
}
