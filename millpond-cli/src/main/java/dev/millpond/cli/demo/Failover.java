package dev.millpond.cli.demo;

import dev.millpond.cli.report.Fact;
import dev.millpond.cli.shell.Figures;
import dev.millpond.jdbc.ServerStats;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Lets a standby lag and catch up, and then kills the primary and promotes a standby. Each stage waits for the pool to
 * react to the one before, so a short wave shows them all.
 */
final class Failover implements Incident {
    private enum Stage {
        AHEAD,
        PAUSED,
        LEFT,
        RESUMED,
        RETURNED,
        KILLED,
        PROMOTING,
        PROMOTED,
        OVER
    }

    private static final int LAGGARD = 1;

    // Moments, as parts of the wave's length.
    private static final double PAUSE = 0.2;
    private static final double RESUME = 0.4;
    private static final double KILL = 0.5;

    private final Cluster cluster;
    private final Pools pools;
    private final int seconds;
    private final Consumer<String> announce;
    private final Step step = new Step();
    private final List<Fact> facts = new ArrayList<>();
    private Stage stage = Stage.AHEAD;
    private double pausedAt = Double.NaN;
    private double resumedAt = Double.NaN;
    private double killedAt = Double.NaN;
    private double promotedAt = Double.NaN;
    private double followedAt = Double.NaN;

    /** Written by a step, and read after it. */
    private int successor;

    Failover(Cluster cluster, Pools pools, Wave wave, Consumer<String> announce) {
        this.cluster = cluster;
        this.pools = pools;
        this.seconds = wave.seconds();
        this.announce = announce;
    }

    @Override
    public void advance(double second, Traffic traffic) {
        if (step.isDone()) {
            lag(second);
            promotion(second);
        }
    }

    private void lag(double second) {
        String name = Cluster.letter(LAGGARD);
        if (stage == Stage.AHEAD && second >= seconds * PAUSE) {
            pausedAt = second;
            step.start("pause a standby", cluster.server(LAGGARD)::pauseReplay);
            enter(Stage.PAUSED, "pausing replay on " + name);
        } else if (stage == Stage.PAUSED && stats(LAGGARD).state() == ServerStats.State.LAGGING) {
            facts.add(new Fact("Lag", name + " left " + time(second - pausedAt) + " after its replay was paused"));
            enter(Stage.LEFT, name + " has left: " + stats(LAGGARD).reason().orElse("it lags"));
        } else if (stage == Stage.LEFT && second >= seconds * RESUME) {
            resumedAt = second;
            step.start("resume a standby", cluster.server(LAGGARD)::resumeReplay);
            enter(Stage.RESUMED, "resuming replay on " + name);
        } else if (stage == Stage.RESUMED && stats(LAGGARD).state() == ServerStats.State.SERVING) {
            facts.add(new Fact("Return", name + " served again " + time(second - resumedAt) + " after it was resumed"));
            enter(Stage.RETURNED, name + " is back");
        }
    }

    private void promotion(double second) {
        if (stage == Stage.RETURNED && second >= seconds * KILL) {
            killedAt = second;
            step.start("kill the primary", this::kill);
            enter(Stage.KILLED, "killing the primary, " + Cluster.letter(0));
        } else if (stage == Stage.KILLED && second >= killedAt + 1) {
            step.start("promote a standby", cluster.server(successor)::promote);
            enter(Stage.PROMOTING, "promoting " + Cluster.letter(successor));
        } else if (stage == Stage.PROMOTING) {
            promotedAt = second;
            stage = Stage.PROMOTED;
        } else if (stage == Stage.PROMOTED && stats(successor).writes() > 0) {
            followedAt = second;
            facts.add(new Fact("Promotion", "there was no primary for " + time(promotedAt - killedAt)));
            step.start("repoint a standby", this::repoint);
            enter(Stage.OVER, "writes go to " + Cluster.letter(successor));
        }
    }

    private void kill() throws SQLException {
        cluster.server(0).kill();
        successor = cluster.furthestStandby();
    }

    private void repoint() throws SQLException {
        cluster.server(Cluster.SIZE - successor).follow(cluster.server(successor));
    }

    private ServerStats stats(int server) {
        return pools.servers().get(server);
    }

    private void enter(Stage next, String event) {
        stage = next;
        announce.accept(event);
    }

    private static String time(double seconds) {
        return Figures.number(seconds) + " s";
    }

    @Override
    public List<Span> spans() {
        return Stream.of(
                        new Span("lag", Cluster.letter(LAGGARD) + " paused", pausedAt, resumedAt),
                        new Span("outage", "no primary", killedAt, promotedAt))
                .filter(span -> !Double.isNaN(span.from()))
                .toList();
    }

    @Override
    public boolean isOver() {
        return stage == Stage.OVER && step.isDone();
    }

    @Override
    public List<Fact> facts() {
        return facts;
    }

    @Override
    public String verdict() {
        return "Writes followed the promotion in " + time(followedAt - promotedAt) + ".";
    }
}
