package dev.millpond.jdbc.internal.fleet;

import dev.millpond.jdbc.FleetStats;
import dev.millpond.jdbc.FleetStats.State;
import dev.millpond.jdbc.internal.session.ResetLog;
import dev.millpond.jdbc.internal.session.Warnings;
import dev.millpond.monitor.PoolStats;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a member tells its user: statistics, warnings, and a sentence for timeouts. One thread writes; any may read. */
final class Report {
    private record Status(State state, @Nullable String problem, Share.@Nullable Division division, int sessions) {}

    private static final Status AWAY = new Status(State.JOINING, null, null, 0);

    private final String pool;
    private final ResetLog log;
    private volatile Status status = AWAY;

    Report(String pool) {
        this.pool = pool;
        this.log = new ResetLog(pool);
    }

    /** Returns the budget to go by, which leaves a newcomer a place to announce itself. */
    int fit(int budget, int limit) {
        int most = Math.max(1, limit - 1);
        if (budget > most) {
            log.warnOnce(
                    "limit",
                    "fleetBudget is " + budget + ", but the server admits " + limit + " connections of this user, so "
                            + most + " is used. Keep the budget a few under the limit, so that new processes can join");
        }
        return Math.min(budget, most);
    }

    void read(Share.Division division, int sessions) {
        if (division.needed() > division.budget()) {
            log.warnOnce(
                    "floors",
                    "the fleet needs " + division.needed() + " connections, and exceeds its budget of "
                            + division.budget() + ": " + division.members()
                            + " members each keep a floor and a coordinating connection, and " + division.strangers()
                            + " other sessions have this user. Raise fleetBudget, lower minSize, or run fewer processes");
        }
        status = new Status(State.SHARING, null, division, sessions);
    }

    void outOfContact(String why) {
        Status before = status;
        if (before.state != State.OUT_OF_CONTACT) {
            Warnings.warn(pool + ": cannot coordinate with its fleet, so it keeps its last share until it can: " + why);
        }
        status = new Status(State.OUT_OF_CONTACT, why, before.division, before.sessions);
    }

    void away() {
        status = AWAY;
    }

    void refused(String why) {
        Warnings.warn(pool + ": fleetBudget is refused, and the pool serves without it: " + why);
        status = new Status(State.REFUSED, why, null, 0);
    }

    boolean hasRead() {
        return status.division != null;
    }

    boolean isRefused() {
        return status.state == State.REFUSED;
    }

    FleetStats stats(String server, int budget, PoolStats own) {
        Status now = status;
        Share.Division division = now.division;
        Optional<String> problem = Optional.ofNullable(now.problem);
        if (division == null) {
            return new FleetStats(server, now.state, problem, budget, 0, own.limit(), 0);
        }
        int share = Math.min(division.share(), own.maxSize());
        return new FleetStats(server, now.state, problem, division.budget(), division.members(), share, now.sessions);
    }

    static String note(FleetStats stats) {
        String share = "Its share of the fleet's budget of " + stats.budget() + " is " + stats.share() + ", among "
                + stats.members() + (stats.members() == 1 ? " member." : " members.");
        return switch (stats.state()) {
            case SHARING -> share;
            case JOINING -> "It has not joined its fleet yet, and does not grow past its floor.";
            case OUT_OF_CONTACT -> (stats.members() > 0 ? share + " " : "") + "It cannot coordinate with its fleet.";
            case REFUSED -> "Its fleetBudget was refused: " + stats.problem().orElseThrow() + ".";
        };
    }
}
