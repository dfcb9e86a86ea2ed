package dev.millpond.pool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.Workload;
import dev.millpond.pool.internal.slot.Request;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LabelTest {
    private final TestClock clock = new TestClock();
    private ResourceFactory<Object> factory = Object::new;
    private Lender<Object> lender;
    private PoolOperations<Object> pool;
    private int changes;

    private void start(int min, int max) {
        Settings settings = Settings.defaults().with(PoolSettings.MIN_SIZE, min).with(PoolSettings.MAX_SIZE, max);
        lender = Lender.start(factory, new PoolSpec("labels", settings, clock, null, List.of(), null), false);
        pool = new PoolOperations<>(lender.engine());
        await().pollInterval(Duration.ofMillis(1)).until(() -> pool.stats().idle() == min);
    }

    @AfterEach
    void close() {
        Invariants.check(pool);
        pool.close(Duration.ZERO);
    }

    private Slot<Object> borrow(String label) throws InterruptedException {
        Slot<Object> slot = label == null ? lender.acquire() : lender.acquire(new Request(Workload.DEFAULT, label));
        changes += Objects.equals(slot.label, label) ? 0 : 1;
        slot.label = label;
        return slot;
    }

    private static void release(Slot<Object> slot) {
        slot.release(slot.stamp());
    }

    /** Queues a borrower for each label, gives back the only resource, and returns the order in which they are served. */
    private List<String> serve(Slot<Object> held, List<String> labels) throws InterruptedException {
        List<String> served = new CopyOnWriteArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (String label : labels) {
            threads.add(new Thread(() -> {
                try {
                    Slot<Object> slot = borrow(label);
                    served.add(label);
                    release(slot);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
            threads.get(threads.size() - 1).start();
            await().pollInterval(Duration.ofMillis(1)).until(() -> pool.stats().waiting() == threads.size());
        }
        release(held);
        for (Thread thread : threads) {
            thread.join(30_000);
        }
        return served;
    }

    @Test
    void eachLabelFindsItsResourceAgainAndAPlainBorrowerOneWithNone() throws Exception {
        start(4, 4);

        for (int round = 0; round < 10; round++) {
            for (String label : new String[] {"a", null, "b", "c"}) {
                release(borrow(label));
            }
        }

        assertThat(changes).isEqualTo(3);
    }

    @Test
    void withMoreLabelsThanResourcesANewOneDisplacesTheOldest() throws Exception {
        start(2, 2);

        for (String label : List.of("a", "b", "c", "d", "c", "d", "c", "d")) {
            release(borrow(label));
        }

        assertThat(changes).isEqualTo(4);
    }

    @Test
    void labelsThatNeverComeBackStayOnOneResourceUntilTheyAreFewAgain() throws Exception {
        start(8, 8);
        int moves = 0;
        Slot<Object> last = null;
        for (int i = 0; i < 1000; i++) {
            Slot<Object> slot = borrow("tenant " + i);
            moves += slot.equals(last) ? 0 : 1;
            last = slot;
            release(slot);
        }
        assertThat(moves).isLessThan(150);

        for (int i = 0; i < 5000; i++) {
            changes = i == 4900 ? 0 : changes;
            release(borrow("regular " + i % 7));
        }
        assertThat(changes).isZero();
    }

    @Test
    void resourcesThatWentColdAreUsedAgainWhenLabelsAreMissed() throws Exception {
        factory = new ResourceFactory<>() {
            @Override
            public Object create() {
                return new Object();
            }

            @Override
            public boolean validate(Object resource) {
                return true;
            }
        };
        start(3, 3);
        clock.advance(Duration.ofSeconds(2));

        await().pollInterval(Duration.ofMillis(1)).pollInSameThread().until(() -> {
            clock.advance(Duration.ofMillis(100));
            changes = 0;
            for (int i = 0; i < 9; i++) {
                release(borrow("tenant " + i % 3));
            }
            return changes == 0;
        });
    }

    @Test
    void thePoolDoesNotGrowForALabel() throws Exception {
        start(1, 10);

        for (int i = 0; i < 20; i++) {
            release(borrow("tenant " + i));
            clock.advance(Duration.ofMillis(100));
        }

        assertThat(pool.stats().created()).isEqualTo(1);
    }

    @Test
    void aPoolWhoseLabelsTakeTurnsStillShrinks() throws Exception {
        start(6, 6);
        pool.resize(1, 6);

        for (int i = 0; i < 6 * 200; i++) {
            release(borrow("tenant " + i));
            if (i % 6 == 0) {
                clock.advance(Duration.ofSeconds(1));
            }
        }

        assertThat(pool.stats().size()).isEqualTo(1);
    }

    @Test
    void aReturnedResourceGoesToAWaiterWithItsLabel() throws Exception {
        start(1, 1);

        assertThat(serve(borrow("a"), List.of("b", "a", "b", "a"))).containsExactly("a", "a", "b", "b");
    }

    @Test
    void aRareLabelIsPassedOverEightTimesAtMost() throws Exception {
        start(1, 1);
        List<String> labels = new ArrayList<>(Collections.nCopies(12, "busy"));
        labels.add(0, "rare");

        assertThat(serve(borrow("busy"), labels).indexOf("rare")).isEqualTo(8);
    }
}
