package dev.millpond.jdbc.internal.stuck;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notes the session behind each connection of one URL, and judges from another connection whether it is gone. There are two
 * proofs: the same run of the same server does not have it, or that server has been restarted. That some other server
 * answers, or none, proves nothing. Thread-safe.
 */
public final class StuckCalls {
    private final @Nullable Driver driver;
    private final @Nullable KnownDriver known;

    /** Set for good when the server refuses the question, or a pooler answers it for a session that it may swap. */
    private volatile boolean cannotAsk;

    @GuardedBy("this")
    private @Nullable SessionId lastSeen;

    /** Set for good when the URL has led to two servers that look alike, so that one could pass for the other restarted. */
    private volatile boolean hasTwins;

    /** Watches the connections of a driver, if it is one that the pool knows; or none. */
    public StuckCalls(@Nullable Driver driver) {
        this.driver = driver;
        this.known = driver == null ? null : KnownDriver.of(driver);
    }

    /** Adds to a login's properties what the watch needs and the user has left unset. */
    public void addDefaults(String url, Map<String, Object> properties) {
        if (driver != null && known != null) {
            known.addDefaults(driver, url, properties);
        }
    }

    /** Returns the properties that keep a connection from waiting longer than this for anything. */
    public Map<String, String> timeouts(long millis) {
        return known == null ? Map.of() : known.timeouts(Math.max(1, Math.min(millis, Integer.MAX_VALUE / 2)));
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
        return link == null || cannotAsk ? 0 : link.currentWait();
    }

    /**
     * Cuts a link if a witness proves that its session is gone, and if it is still in the same wait.
     *
     * @return whether it did
     */
    public boolean freeIfGone(Link link, long wait, Connection witness, Link witnessLink)
            throws SQLException, IOException {
        SessionId session = link.session;
        SessionId own = witnessLink.session;
        String why = session == null || own == null ? null : whyGone(session, witness, own);
        if (why == null || currentWait(link) != wait) {
            return false;
        }
        link.cut(why);
        return true;
    }

    @Nullable
    String whyGone(SessionId session, Connection witness, SessionId own) throws SQLException {
        if (own.isInRunAfter(session) && !hasTwins) {
            return "its server has restarted since session " + session.number() + " began";
        }
        boolean missing = known != null
                && own.isInSameRunAs(session)
                && known.server(witness).lacks(session.number(), witness, own.number());
        return missing ? "its server no longer has session " + session.number() : null;
    }
}
