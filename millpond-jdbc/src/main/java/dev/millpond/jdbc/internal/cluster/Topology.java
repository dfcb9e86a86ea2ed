package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.monitor.internal.PoolClock;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the answers of probes into a {@link View}. It has no threads, I/O or clock, and its caller holds a lock. */
final class Topology {
    /** How long a probe may take before its server counts as silent. */
    static final long SILENCE = 1_000_000_000;

    /** The same for a server's first probe, which has to load a driver and log in. */
    static final long FIRST_SILENCE = 5_000_000_000L;

    /** How long a server may be silent before that changes the health, on which others may act. */
    private static final long LONG_SILENCE = 3_000_000_000L;

    private static final String UNHEARD = "it has not answered yet";
    private static final String UNMEASURED =
            "its lag cannot be measured, since the primary takes writes but does not answer its probe";

    private final Election election = new Election();
    private List<Sighting> servers = List.of();

    /** The first server to answer may be a former primary, so nothing is decided until the others have had their time. */
    private boolean starting = true;

    private @Nullable Long firstAnswerAt;

    // About the latest primary. They outlast it, so that replicas serve on while there is none.
    private History history = new History();
    private @Nullable Answer firstSample;
    private @Nullable Answer sample;

    /** Whether the primary has served a writer since that sample, while its probe went unanswered. */
    private boolean wroteUnseen;

    /** Sets the servers, and keeps what it knows of those that stay. */
    void list(List<String> names) {
        List<Sighting> before = servers;
        servers = names.stream()
                .map(name -> Objects.requireNonNullElseGet(find(name), () -> new Sighting(name)))
                .toList();
        if (before.stream().anyMatch(server -> election.isIncumbent(server) && !servers.contains(server))) {
            election.forgetIncumbent(servers);
            startOver();
        }
    }

    private void startOver() {
        starting = true;
        firstAnswerAt = null;
    }

    private @Nullable Sighting find(String name) {
        return servers.stream()
                .filter(server -> server.name.equals(name))
                .findFirst()
                .orElse(null);
    }

    private Sighting get(String name) {
        return Objects.requireNonNull(find(name), name);
    }

    void answered(String name, Answer answer) {
        get(name).answered(answer);
    }

    /** Returns another server that answers with the same MariaDB {@code server_id} as this one, which has just answered. */
    @Nullable
    String sharesServerIdWith(String name) {
        Sighting own = get(name);
        for (Sighting other : servers) {
            if (other.answers()
                    && !other.isSameServerAs(own)
                    && own.report().position() instanceof Gtids ours
                    && other.report().position() instanceof Gtids theirs
                    && ours.server() == theirs.server()) {
                return other.name;
            }
        }
        return null;
    }

    void failed(String name, Failure why) {
        get(name).failure = why;
        get(name).heard = true;
    }

    /** Notes how long a probe has been running, and returns whether that is too long. */
    boolean waited(String name, long nanos) {
        Sighting server = get(name);
        long limit = server.heard ? SILENCE : FIRST_SILENCE;
        if (nanos >= limit && server.failure == null) {
            server.failure = Failure.silentFor(limit);
        }
        server.silentFor = nanos;
        return nanos >= limit;
    }

    /** Notes that the primary's pool has lent to a writer, although its probe gets no answer. */
    void wroteUnseen() {
        wroteUnseen = true;
    }

    void setDrained(String name, boolean drained) {
        get(name).drained = drained;
    }

    /** Notes that a server is no longer asked, until it is resumed. */
    void resting(String name) {
        failed(name, Failure.RESTING);
    }

    /** Notes that a server is asked again. Anything may have become of it. */
    void resumed(String name) {
        Sighting server = get(name);
        server.heard = false;
        server.failure = null;
        if (election.isIncumbent(server)) {
            startOver();
        }
    }

    boolean hasHeardAll() {
        return servers.stream().allMatch(server -> server.heard);
    }

    /** Takes the servers that have neither answered nor failed for silent. */
    void giveUpOnUnheard(long waitedNanos) {
        servers.stream()
                .filter(server -> !server.heard)
                .forEach(server -> failed(server.name, Failure.silentFor(waitedNanos)));
    }

    View decide(long now, long maxLag) {
        if (firstAnswerAt == null && servers.stream().anyMatch(Sighting::answers)) {
            firstAnswerAt = now;
        }
        starting &= !hasHeardAll() && (firstAnswerAt == null || now - firstAnswerAt < SILENCE);
        Election.Outcome outcome =
                starting ? Election.Outcome.none("not every server has answered yet") : election.hold(servers);
        Sighting primary = outcome.primary();
        if (primary != null) {
            takeSample(primary.answer());
        }
        judgeFollowers(primary);
        List<Standing> standings = servers.stream()
                .map(server -> standingOf(server, outcome, now, maxLag))
                .toList();
        Standing writer = primary == null ? null : standings.get(servers.indexOf(primary));
        // The first primary may be a server that is slow to give its first answer. Replicas need not wait for it.
        boolean awaitsPrimary =
                sample == null && servers.stream().anyMatch(server -> !server.heard && server.failure == null);
        return new View(standings, writer, outcome.why(), starting || awaitsPrimary, sample, noteWhoIsOut(standings));
    }

    /** Returns whether any is. A server that is merely late counts as it did before. */
    private boolean noteWhoIsOut(List<Standing> standings) {
        for (int i = 0; i < servers.size(); i++) {
            Sighting server = servers.get(i);
            State state = standings.get(i).state();
            if (state != State.DOWN || !server.failsAs(Failure.Kind.SILENT) || server.silentFor >= LONG_SILENCE) {
                server.isOut = state != State.SERVING && state != State.STARTING;
            }
        }
        return servers.stream().anyMatch(server -> server.isOut);
    }

    private void takeSample(Answer next) {
        Answer last = sample;
        if (last != null && last.round() == next.round()) {
            return;
        }
        Report report = next.report();
        if (last == null
                || !last.report().identity().equals(report.identity())
                || !last.report().era().equals(report.era())
                || !report.position().reaches(last.report().position())) {
            history = new History();
            firstSample = next;
            servers.forEach(server -> server.following = new Following());
        }
        history.add(next);
        sample = next;
        wroteUnseen = false;
    }

    private void judgeFollowers(@Nullable Sighting primary) {
        if (sample == null || firstSample == null) {
            return;
        }
        Answer latest = sample;
        List<Answer> former = live(true).stream()
                .filter(server -> primary == null || !server.isSameServerAs(primary))
                .map(Sighting::answer)
                .toList();
        for (Sighting replica : live(false)) {
            replica.following.judge(replica.answer(), latest, firstSample, former);
        }
    }

    private List<Sighting> live(boolean writable) {
        return servers.stream()
                .filter(server -> server.answers()
                        && election.belongs(server)
                        && server.report().writable() == writable)
                .toList();
    }

    private Standing standingOf(Sighting server, Election.Outcome outcome, long now, long maxLag) {
        if (server.drained) {
            return plain(server, State.DRAINED, "it is drained");
        }
        if (server.failure != null) {
            return plain(server, State.DOWN, server.failure.message());
        }
        if (!server.answers() || starting) {
            return plain(server, State.STARTING, server.answers() ? outcome.why() : UNHEARD);
        }
        if (!election.belongs(server)) {
            return plain(server, State.REFUSED, election.knowsCluster() ? "it is of another cluster" : outcome.why());
        }
        Sighting twin = election.twinOf(server, servers);
        if (twin != null) {
            return plain(server, State.REFUSED, "it is the same server as " + twin.name);
        }
        String wrongDatabase = election.whyWrongDatabase(server, servers);
        if (wrongDatabase != null) {
            return plain(server, State.REFUSED, wrongDatabase);
        }
        Sighting primary = outcome.primary();
        if (server.equals(primary)) {
            return plain(server, State.SERVING, "");
        }
        if (server.report().writable()) {
            String why = primary == null ? outcome.why() : "it takes writes, but " + primary.name + " has replaced it";
            return plain(server, State.REFUSED, why);
        }
        if (sample == null) {
            return standingAmongReplicas(server);
        }
        Standing standing = standingOfReplica(server, sample.report(), maxLag);
        boolean isBlind = wroteUnseen && primary != null && !primary.isGone() && now - sample.received() > maxLag;
        return isBlind && standing.servesReads() ? plain(server, State.LAGGING, UNMEASURED) : standing;
    }

    /** With no primary to measure them by, the replicas that have come furthest serve. */
    private Standing standingAmongReplicas(Sighting replica) {
        Position own = replica.report().position();
        for (Sighting other : live(false)) {
            Position others = other.report().position();
            if (!other.drained && others.reaches(own) && !own.reaches(others)) {
                return plain(replica, State.LAGGING, "it is behind " + other.name + ", and there is no primary");
            }
        }
        return plain(replica, State.SERVING, "");
    }

    private Standing standingOfReplica(Sighting replica, Report primary, long maxLag) {
        if (!primary.logsWrites()) {
            return plain(replica, State.REFUSED, "the primary keeps no binary log");
        }
        if (replica.following.state() == Following.State.STRAYED) {
            return plain(
                    replica,
                    State.REFUSED,
                    "it has transactions that the primary lacks, so it is of another cluster or follows a former primary");
        }
        if (replica.following.state() == Following.State.UNPROVEN) {
            return replica.report().timeline() == primary.timeline()
                    ? plain(replica, State.STARTING, "it has not been compared with the primary yet")
                    : plain(replica, State.LAGGING, "it has not shown that it follows timeline " + primary.timeline());
        }
        History.Progress progress = history.progressOf(replica.answer());
        if (progress.lag() > maxLag) {
            String why = "it is more than " + PoolClock.describe(maxLag) + " behind the primary";
            return new Standing(replica.name, State.LAGGING, why, replica.report(), progress);
        }
        return progress.isMeasured()
                ? new Standing(replica.name, State.SERVING, "", replica.report(), progress)
                : plain(replica, State.STARTING, "it has not caught up yet");
    }

    private static Standing plain(Sighting server, State state, String why) {
        return new Standing(server.name, state, why, server.answer == null ? null : server.report(), null);
    }
}
