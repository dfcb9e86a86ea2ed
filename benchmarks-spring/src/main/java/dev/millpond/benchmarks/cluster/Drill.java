package dev.millpond.benchmarks.cluster;

import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.benchmarks.report.Figures;

/** The parts of the table: one situation each. */
enum Drill {
    READ_BACK("Writers read back at once"),
    GUARANTEE_OFF("The same, with `read-your-writes` off"),
    LAG("A replica stops applying for 6 s"),
    KILLED("A replica is killed, and restarted after 3 s"),
    SILENT("A replica is silent for 4 s"),
    FLOOD("No replica is left, and 100 clients read for 50 ms each"),
    DRAIN("A replica is drained, restarted and resumed"),
    STUCK("The primary restarts behind a black hole during a call"),
    FAILOVER("The primary is killed, and a standby promoted"),
    SPLIT("A standby is promoted, and the old primary stays up for 4 s");

    final String title;

    Drill(String title) {
        this.title = title;
    }

    boolean appliesTo(Contender contender) {
        return this != GUARANTEE_OFF || contender == Contender.MILLPOND;
    }

    Subject.Layout layout() {
        return this == GUARANTEE_OFF ? Subject.Layout.ROUTED_WITHOUT_GUARANTEE : Subject.Layout.ROUTED;
    }

    Figures run(Stage stage) throws Exception {
        return switch (this) {
            case READ_BACK, GUARANTEE_OFF -> Faults.readBack(stage);
            case LAG -> Faults.lag(stage);
            case KILLED -> Faults.killed(stage);
            case SILENT -> Faults.silent(stage);
            case FLOOD -> Faults.flood(stage);
            case DRAIN -> Faults.drain(stage);
            case STUCK -> Faults.stuck(stage);
            case FAILOVER -> Faults.failover(stage);
            case SPLIT -> Faults.split(stage);
        };
    }
}
