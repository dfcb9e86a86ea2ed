package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.Invariants;
import dev.millpond.pool.internal.slot.WaitWatcher;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** When the engine asks a factory about holders that wait for their server. */
class InquiryTest extends PoolFixture {
    private record Asked(int holders, boolean throughIdle) {}

    private static final Callable<String> REFUSED = () -> {
        throw new IOException("refused");
    };

    private final List<Asked> asked = new CopyOnWriteArrayList<>();
    private final AtomicLong waitNumber = new AtomicLong(1);
    private volatile Callable<String> answer = () -> null;
    private final Watching watching = new Watching();

    private final class Watching extends WidgetFactory implements WaitWatcher<Widget> {
        @Override
        public long currentWait(Widget widget) {
            return waitNumber.get();
        }

        @Override
        public void inquire(List<Wait<Widget>> waits, Widget idle) throws Exception {
            asked.add(new Asked(waits.size(), idle != null));
            waits.get(0).whyEnded = answer.call();
        }
    }

    private List<Lease<Widget>> hold(int count, int size) throws InterruptedException {
        start(Pool.builder(watching)
                .name(name)
                .clock(clock)
                .minSize(size)
                .maxSize(size)
                .keepaliveTime(Duration.ZERO));
        return borrow(count);
    }

    /** Returns the seconds at which an inquiry began. */
    private List<Integer> run(int seconds, Runnable eachSecond) {
        List<Integer> times = new ArrayList<>();
        for (int second = 1; second <= seconds; second++) {
            int before = asked.size();
            eachSecond.run();
            clock.advance(seconds(1));
            await(() -> Invariants.callsInFlight(pool) == 0);
            if (asked.size() > before) {
                times.add(second);
            }
        }
        return times;
    }

    @Test
    void oneInquiryCoversAllLongWaitsAndComesLessOftenAsTheyAge() throws Exception {
        hold(3, 4);

        assertThat(run(200, () -> {})).containsExactly(5, 10, 15, 20, 27, 36, 48, 64, 86, 115, 145, 175);
        assertThat(asked).containsOnly(new Asked(3, true));
    }

    @Test
    void anExhaustedPoolLogsInTwiceAMinuteHoweverOftenNewWaitsBegin() throws Exception {
        hold(1, 1);
        AtomicLong second = new AtomicLong();

        assertThat(run(100, () -> {})).containsExactly(5, 35, 65, 95);
        assertThat(run(60, () -> waitNumber.set(2 + second.incrementAndGet() / 10)))
                .hasSize(2);
        assertThat(asked).containsOnly(new Asked(1, false));
    }

    @Test
    void aHolderThatMakesProgressOrWaitsForNothingIsNotAskedAbout() throws Exception {
        hold(1, 2);

        assertThat(run(20, waitNumber::incrementAndGet)).isEmpty();
        waitNumber.set(0);
        assertThat(run(20, () -> {})).isEmpty();
    }

    @Test
    void anIdleResourceAsksAndIsThenChecked() throws Exception {
        hold(1, 2);

        run(5, () -> {});

        assertThat(asked).containsExactly(new Asked(1, true));
        assertThat(pool.acquire().get().checks).hasValue(1);
    }

    @Test
    void aFreedHolderIsNamedAndItsResourceReplaced() throws Exception {
        Lease<Widget> lease = hold(1, 1).get(0);
        answer = () -> "its session is gone";

        run(5, () -> {});
        lease.close();

        assertThat(pool.acquire().get().id).isEqualTo(2);
        await(() -> log.lines().toString().contains("\" had waited 5.0 s for an answer, but its session is gone"));
    }

    @Test
    void aRefusedLoginIsTriedMoreAndMoreRarelyDownToOnceAnHour() throws Exception {
        hold(1, 1);
        watching.refusal = Refusal.CREDENTIALS;
        answer = REFUSED;

        assertThat(run(7325, () -> {})).containsExactly(5, 125, 365, 845, 1805, 3725, 7325);
    }

    @Test
    void hungInquiriesTakeFourThreadsAtMost() throws Exception {
        hold(1, 1);
        answer = () -> {
            hang.enter();
            return null;
        };

        pass(seconds(300), seconds(5));

        assertThat(pool.stats().overdue()).isEqualTo(4);
    }

    @Test
    void aLoginThatWorksClearsTheRecordOfRefusals() throws Exception {
        hold(1, 1);
        watching.refusal = Refusal.CREDENTIALS;
        answer = REFUSED;
        assertThat(run(5, () -> {})).containsExactly(5);
        answer = () -> null;
        assertThat(run(120, () -> {})).containsExactly(120);

        answer = REFUSED;

        assertThat(run(160, () -> {})).containsExactly(30, 150);
    }

    @Test
    void aFullServerIsAskedTwiceAMinute() throws Exception {
        hold(1, 1);
        watching.refusal = Refusal.BUSY;
        answer = REFUSED;

        assertThat(run(70, () -> {})).containsExactly(5, 35, 65);
    }

    @Test
    void noInquiryTriesALoginThatCreationsHaveFoundWrong() throws Exception {
        hold(1, 1);
        watching.refusal = Refusal.CREDENTIALS;
        watching.onCreate = WidgetFactory.throwing(new IOException("wrong password"));
        pool.resize(2, 2);

        assertThat(run(20, () -> {})).isEmpty();
    }

    @Test
    void inquiriesGoThroughDifferentResourcesSinceThoseMayLeadToDifferentServers() throws Exception {
        hold(1, 20);

        run(200, () -> {});

        assertThat(watching.made).filteredOn(widget -> widget.checks.get() > 0).hasSizeGreaterThan(1);
    }

    @Test
    void aSlowInquiryIsTheOnlyOne() throws Exception {
        hold(1, 1);
        pool.reconfigure(pool.settings().with(PoolSettings.VALIDATION_TIMEOUT, seconds(60)));
        answer = () -> {
            hang.enter();
            return null;
        };

        pass(seconds(30), seconds(5));

        assertThat(Invariants.callsInFlight(pool)).isEqualTo(1);
    }
}
