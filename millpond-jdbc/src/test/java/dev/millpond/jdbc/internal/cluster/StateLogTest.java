package dev.millpond.jdbc.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.ServerStats.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StateLogTest {
    private final StateLog log = new StateLog();
    private final List<String> lines = new ArrayList<>();

    private void at(long second, State state, String why) {
        log.note(
                new Standing("a", state, why, null, null),
                TimeUnit.SECONDS.toNanos(second),
                (level, line) -> lines.add(line));
    }

    @Test
    void aServerThatKeepsAnsweringLateIsLoggedOnceAMinute() {
        for (int second = 0; second < 58; second += 2) {
            at(second, State.DOWN, "silent");
            at(second + 1, State.SERVING, "");
        }
        at(59, State.DOWN, "silent");
        assertThat(lines).containsExactly("a is out: silent", "a serves as a replica");
        at(60, State.DOWN, "silent");
        at(200, State.DOWN, "silent");
        assertThat(lines).hasSize(3).endsWith("a is out: silent");
    }

    @Test
    void aServerThatIsStartingAgainIsNotLeftAsServing() {
        at(0, State.STARTING, "it has not answered yet");
        at(1, State.SERVING, "");
        at(2, State.STARTING, "it has not caught up yet");
        at(3, State.STARTING, "it has not caught up yet");
        assertThat(lines)
                .containsExactly("a serves as a replica", "a does not serve for now: it has not caught up yet");
    }

    @Test
    void anotherReasonIsLoggedAtOnce() {
        at(0, State.DOWN, "silent");
        at(1, State.SERVING, "");
        at(2, State.DOWN, "stopped");
        assertThat(lines).endsWith("a is out: stopped");
    }
}
