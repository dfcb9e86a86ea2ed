package dev.millpond.jdbc.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScheduleTest {
    private final Schedule schedule = new Schedule();

    @Test
    void onlyTheAnswerToALaterProbeEndsADoubtAtOnce() {
        schedule.doubt(5, 0);
        schedule.noteEnd(4, true, false, 1);
        assertThat(schedule.isDoubted()).isTrue();
        schedule.noteEnd(5, true, false, 2);
        assertThat(schedule.isDoubted()).isFalse();
    }

    @Test
    void whileProbesFailADoubtLastsUntilTheNextIsDue() {
        schedule.doubt(5, 0);
        schedule.noteEnd(5, false, false, 1);
        assertThat(schedule.isDoubted()).isTrue();
        schedule.noteEnd(6, false, false, Schedule.SLOW);
        assertThat(schedule.isDoubted()).isFalse();
    }
}
