package dev.millpond.cli.demo;

import dev.millpond.cli.shell.CommandFailure;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * Stops the database and starts it again when the wave says so, and times the recovery. The thread that drives the
 * traffic advances it, and the slow steps run beside that thread.
 */
final class Outage {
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
    private Stage stage = Stage.AHEAD;
    private CompletableFuture<Void> step = CompletableFuture.completedFuture(null);
    private double stoppedAt = Double.NaN;
    private double startedAt = Double.NaN;
    private double servedAt = Double.NaN;
    private long firstRequestAfter;

    Outage(EmbeddedDatabase database, Wave wave, Consumer<String> announce) {
        this.database = database;
        this.wave = wave;
        this.announce = announce;
    }

    void advance(double second, Traffic traffic) {
        if (!stepIsDone()) {
            return;
        }
        if (stage == Stage.AHEAD && second >= wave.stopSecond()) {
            announce.accept("stopping the database");
            stoppedAt = second;
            step = CompletableFuture.runAsync(database::stop);
            stage = Stage.STOPPED;
        } else if (stage == Stage.STOPPED && second >= stoppedAt + wave.restartSecond() - wave.stopSecond()) {
            step = CompletableFuture.runAsync(this::startDatabase);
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

    /** Tells whether the database was down at any time between two moments, both past. */
    boolean overlaps(double from, double to) {
        return stoppedAt < to && !(startedAt <= from);
    }

    boolean hasBegun() {
        return stage != Stage.AHEAD;
    }

    /** Tells whether a request sent after the restart has been served. */
    boolean isOver() {
        return stage == Stage.OVER;
    }

    double stoppedAt() {
        return stoppedAt;
    }

    /** Returns NaN until the database is back. */
    double startedAt() {
        return startedAt;
    }

    double recoverySeconds() {
        return servedAt - startedAt;
    }

    private void startDatabase() {
        try {
            database.start();
        } catch (SQLException e) {
            throw new CompletionException(e);
        }
    }

    private boolean stepIsDone() {
        try {
            step.getNow(null);
        } catch (CompletionException e) {
            throw new CommandFailure("the demo could not restart its database", e);
        }
        return step.isDone();
    }
}
