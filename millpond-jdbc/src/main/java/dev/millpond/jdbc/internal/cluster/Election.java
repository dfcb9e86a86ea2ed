package dev.millpond.jdbc.internal.cluster;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which cluster the data source belongs to, and which of its servers gets the writes. It promotes nothing; it only follows
 * what the servers say.
 *
 * <p>A server that claims to be the primary loses to any sign of a later timeline, and to a primary that was chosen over it
 * before. If that leaves two, there is no primary. One that no longer answers keeps its claim, since a busy server may miss a
 * probe and still serve, unless it is {@link Sighting#isGone gone} or its rival was promoted after its last answer.
 */
final class Election {
    /**
     * The result.
     *
     * @param why why there is no primary, or else empty
     */
    record Outcome(@Nullable Sighting primary, String why) {
        static Outcome none(String why) {
            return new Outcome(null, why);
        }
    }

    /** The lineage of the cluster; null until it is known. */
    private @Nullable Set<String> cluster;

    /** The last primary that was chosen, as long as it is listed. */
    private @Nullable Sighting incumbent;

    /** The last report of a chosen primary. */
    private @Nullable Report lastChosen;

    boolean isIncumbent(Sighting server) {
        return server.equals(incumbent);
    }

    /** Takes the removal of the incumbent from the list as the operator's word that the others may follow it. */
    void forgetIncumbent(List<Sighting> servers) {
        incumbent = null;
        servers.forEach(server -> server.deposed = false);
    }

    /** The incumbent belongs even if its lineage is wiped, as by MariaDB's {@code RESET MASTER}. */
    boolean belongs(Sighting server) {
        if (cluster == null || server.answer == null) {
            return false;
        }
        return shares(cluster, server)
                || (isIncumbent(server)
                        && Objects.requireNonNull(lastChosen)
                                .identity()
                                .equals(server.report().identity()));
    }

    /** A replica that has applied nothing yet has no lineage, and merely lags. */
    private static boolean shares(Set<String> lineage, Sighting server) {
        Report report = server.report();
        return lineage.isEmpty()
                || (report.lineage().isEmpty() && !report.writable())
                || !Collections.disjoint(lineage, report.lineage());
    }

    /** Says why a server's database is the wrong one, or returns null. That of {@code url} is right, or else the primary's. */
    @Nullable
    String whyWrongDatabase(Sighting server, List<Sighting> servers) {
        Sighting model = belongs(servers.get(0)) ? servers.get(0) : incumbent;
        String own = server.report().database();
        if (model == null || own.equals(model.report().database())) {
            return null;
        }
        return "its URL leads to the database '" + own + "', and that of " + model.name + " to '"
                + model.report().database() + "'";
    }

    boolean knowsCluster() {
        return cluster != null;
    }

    /** Returns the entry that stands for a server which is listed under two names, or null if this one does. */
    @Nullable
    Sighting twinOf(Sighting server, List<Sighting> servers) {
        Sighting first = null;
        for (Sighting other : servers) {
            if (other.answers() && other.isSameServerAs(server) && (first == null || isIncumbent(other))) {
                first = other;
            }
        }
        return server.answers() && !server.equals(first) ? first : null;
    }

    Outcome hold(List<Sighting> servers) {
        identifyCluster(servers);
        List<Sighting> members = servers.stream()
                .filter(server -> belongs(server) && twinOf(server, servers) == null)
                .toList();
        if (members.isEmpty()) {
            return Outcome.none(
                    cluster == null && servers.stream().anyMatch(Sighting::answers)
                            ? "the servers that answer are of different clusters, and " + servers.get(0).name
                                    + " does not say which is right"
                            : "no server of the cluster answers");
        }
        pardonThoseWhoCaughtUp(members);
        long newest = members.stream()
                .mapToLong(server -> server.report().timeline())
                .max()
                .orElseThrow();
        List<Sighting> claimants = members.stream()
                .filter(server -> server.report().writable()
                        && !server.deposed
                        && server.report().timeline() == newest)
                .toList();
        List<Sighting> contenders = claimants.stream()
                .filter(server -> keepsClaim(server, claimants))
                .toList();
        if (contenders.size() > 1) {
            return Outcome.none(names(contenders) + " all take writes, and nothing shows which is the primary."
                    + " Make the others read-only, drain them, take them off the list, or stop them so that"
                    + " their ports refuse connections");
        }
        Sighting winner = contenders.isEmpty() ? incumbent : contenders.get(0);
        if (winner == null || !claimants.contains(winner) || !(winner.answers() || isIncumbent(winner))) {
            return Outcome.none(whyNone(members));
        }
        String wrong = whyWrongDatabase(winner, servers);
        return wrong == null ? choose(winner, members) : Outcome.none(winner.name + " takes writes, but " + wrong);
    }

    private boolean keepsClaim(Sighting server, List<Sighting> claimants) {
        return server.answers() || (!server.isGone() && claimants.stream().noneMatch(other -> replaces(other, server)));
    }

    /** Tells whether a claimant stands in for one that does not answer: as its successor, or as its other name. */
    private boolean replaces(Sighting claimant, Sighting missing) {
        return claimant.isSameServerAs(missing)
                ? !claimant.equals(missing) && (claimant.answers() || isIncumbent(claimant))
                : claimant.tookRoleAfter(missing);
    }

    /** The first server of the list says which cluster is meant. Without it, the others must agree. */
    private void identifyCluster(List<Sighting> servers) {
        List<Sighting> live = servers.stream().filter(Sighting::answers).toList();
        if (cluster != null && live.size() == servers.size() && live.stream().noneMatch(this::belongs)) {
            cluster = null; // All of it has been replaced.
            forgetIncumbent(servers);
        }
        if (cluster == null && !live.isEmpty()) {
            Set<String> lineage = live.get(0).report().lineage();
            if (servers.get(0).answers() || live.stream().allMatch(server -> shares(lineage, server))) {
                cluster = new HashSet<>(lineage);
            }
        }
    }

    /**
     * A deposed primary may follow one that has stepped down, if it has all of that one's transactions. Only GTIDs can show
     * that: two primaries count through the same LSNs.
     */
    private void pardonThoseWhoCaughtUp(List<Sighting> members) {
        Sighting last = incumbent;
        if (last != null
                && last.answers()
                && !last.report().writable()
                && Objects.requireNonNull(lastChosen).position() instanceof Gtids written) {
            for (Sighting server : members) {
                server.deposed &= !server.report().position().reaches(written);
            }
        }
    }

    private Outcome choose(Sighting chosen, List<Sighting> members) {
        for (Sighting other : members) {
            if (incumbent == null
                    && !other.report().writable()
                    && other.report()
                            .position()
                            .showsSuccessorOf(chosen.report().position())) {
                return Outcome.none(chosen.name + " takes writes, but " + other.name
                        + " has transactions of a later primary, which it lacks");
            }
        }
        for (Sighting other : members) {
            other.deposed = other.report().writable() && !other.isSameServerAs(chosen);
        }
        incumbent = chosen;
        lastChosen = chosen.report();
        Objects.requireNonNull(cluster).addAll(chosen.report().lineage());
        return new Outcome(chosen, "");
    }

    private static String whyNone(List<Sighting> members) {
        List<Sighting> former = members.stream()
                .filter(server -> server.answers() && server.report().writable())
                .toList();
        return former.isEmpty()
                ? "no server that answers takes writes"
                : names(former) + " takes writes, but a later primary has replaced it."
                        + " To go back to it, take the servers that have seen the later one off the list";
    }

    private static String names(List<Sighting> servers) {
        return servers.stream().map(server -> server.name).collect(Collectors.joining(" and "));
    }
}
