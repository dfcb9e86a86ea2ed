package dev.millpond.jdbc.internal.stuck;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notes the session behind each connection of one URL, and judges from another connection whether it is gone. There are two
 * proofs: the same run of the same server does not have it, or that server has been restarted. That some other server
 * answers, or none, proves nothing. Thread-safe.
 */
public final class StuckCalls {
    private final @Nullable Class<?> source;
    private final @Nullable KnownDriver known;

    /** Set for good when the server refuses the question, or a pooler answers it for a session that it may swap. */
    private volatile boolean cannotAsk;

    @GuardedBy("this")
    private @Nullable SessionId lastSeen;

    /** Set for good when the URL has led to two servers that look alike, so that one could pass for the other restarted. */
    private volatile boolean hasTwins;

    /** Watches the connections of a Driver or DataSource class, if it is one that the pool knows; or none. */
    public StuckCalls(@Nullable Class<?> source) {
        this.source = source;
        this.known = source == null ? null : KnownDriver.of(source);
    }

    /** Adds what the watch needs, and the user has left unset, to the properties of a login or of a DataSource. */
    public void addDefaults(String url, Map<String, Object> properties) {
        if (source != null && known != null) {
            known.addDefaults(source, url, properties);
        }
    }

    /** Returns the Driver properties that keep a connection from waiting longer than this for anything. */
    public Map<String, String> timeouts(int millis) {
        return known == null ? Map.of() : known.timeouts(millis);
    }

    /**
     * Starts to watch a new connection, at the cost of a round trip. Returns null if that cannot be done.
     *
     * @throws SQLException if the connection breaks
     */
    public @Nullable Link watch(WatchedSockets.Opened opened) throws SQLException {
        try {
            Link link = known == null ? null : known.link(opened);
            if (known != null && link != null && !cannotAsk) {
                identify(known, opened.connection(), link);
            }
            return link;
        } catch (SQLException failure) {
            if (opened.connection().isClosed()) {
                throw failure;
            }
            if (String.valueOf(failure.getSQLState()).matches("(42|0A).*")) {
                cannotAsk = true; // Or each login would leave an error in the server's log.
            }
            return null;
        } catch (ReflectiveOperationException | RuntimeException otherVersion) {
            return null;
        }
    }

    private void identify(KnownDriver known, Connection connection, Link link)
            throws SQLException, ReflectiveOperationException {
        long steps = link.steps();
        SessionId session = known.server(connection).identify(connection);
        if (session == null || session.number() != known.greeting(connection)) {
            cannotAsk = true;
        } else if (link.steps() != steps) { // A driver with several hosts may have asked through another socket.
            note(session);
            link.session = session;
        }
    }

    synchronized void note(SessionId session) {
        if (lastSeen != null && session.isTwinOf(lastSeen)) {
            hasTwins = true;
        }
        lastSeen = session;
    }

    /** Returns what {@link Link#currentWait} does, or 0 if asking would be of no use. */
    public long currentWait(@Nullable Link link) {
        return link == null || known == null || cannotAsk ? 0 : link.currentWait();
    }

    /** Returns the links whose sessions a witness proves to be gone, each with the reason. */
    public Map<Link, String> findGone(List<Link> links, Connection witness) throws SQLException {
        // A driver with failover moves a connection unannounced, so the witness is identified before and after it
        // answers.
        Server server = known == null ? null : known.server(witness);
        SessionId own = server == null ? null : server.identify(witness);
        if (server == null || own == null) {
            return Map.of();
        }
        note(own);
        Map<Link, String> gone = new HashMap<>();
        Map<Long, Link> inSameRun = new HashMap<>();
        for (Link link : links) {
            SessionId session = link.session;
            if (session != null && own.isInSameRunAs(session)) {
                inSameRun.put(session.number(), link);
            } else if (session != null && provesRestart(own, session, link.silentMicros())) {
                gone.put(link, "its server has restarted since session " + session.number() + " began");
            }
        }
        Set<Long> missing = inSameRun.isEmpty() ? Set.of() : server.missing(inSameRun.keySet(), witness, own.number());
        SessionId after = missing.isEmpty() ? null : server.identify(witness);
        if (after != null && after.isInSameRunAs(own) && after.number() == own.number()) {
            inSameRun.keySet().retainAll(missing);
            inSameRun.forEach((number, link) -> gone.put(link, "its server no longer has session " + number));
        }
        return gone;
    }

    boolean provesRestart(SessionId witness, SessionId session, long silentMicros) {
        return witness.isInRunAfter(session, silentMicros) && !hasTwins;
    }
}
