package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.shell.Figures;
import java.util.List;
import java.util.function.Consumer;

/** Stops the database and starts it again when the wave says so, and times the recovery. */
final class Outage implements Incident {
    private enum Stage {
        AHEAD,
        STOPPED,
        STARTING,
        RECOVERING,
        OVER
    }

    private final EmbeddedDatabase database;
    private final Wave wave;
    private final Consumer<String> announce;
    private final Step step = new Step();
    private Stage stage = Stage.AHEAD;
    private double stoppedAt = Double.NaN;
    private double startedAt = Double.NaN;
    private double servedAt = Double.NaN;
    private long firstRequestAfter;

    Outage(EmbeddedDatabase database, Wave wave, Consumer<String> announce) {
        this.database = database;
        this.wave = wave;
        this.announce = announce;
    }

    @Override
    public void advance(double second, Traffic traffic) {
        if (!step.isDone()) {
            return;
        }
        if (stage == Stage.AHEAD && second >= wave.stopSecond()) {
            announce.accept("stopping the database");
            stoppedAt = second;
            step.start("stop its database", database::stop);
            stage = Stage.STOPPED;
        } else if (stage == Stage.STOPPED && second >= stoppedAt + wave.restartSecond() - wave.stopSecond()) {
            step.start("restart its database", database::start);
            stage = Stage.STARTING;
        } else if (stage == Stage.STARTING) {
            announce.accept("the database is back");
            startedAt = second;
            firstRequestAfter = traffic.totals().sent() + 1;
            stage = Stage.RECOVERING;
        } else if (stage == Stage.RECOVERING && traffic.hasServedFrom(firstRequestAfter)) {
            servedAt = second;
            stage = Stage.OVER;
        }
    }

    @Override
    public List<Span> spans() {
        return stage == Stage.AHEAD ? List.of() : List.of(new Span("outage", "database stopped", stoppedAt, startedAt));
    }

    /** Tells whether a request sent after the restart has been served. */
    @Override
    public boolean isOver() {
        return stage == Stage.OVER;
    }

    @Override
    public List<Fact> facts() {
        return Double.isNaN(startedAt)
                ? List.of()
                : List.of(new Fact(
                        "Outage", "the database was down for " + Figures.number(startedAt - stoppedAt) + " s"));
    }

    @Override
    public String verdict() {
        return "Service resumed " + Figures.number(servedAt - startedAt) + " s after the database came back.";
    }
}
