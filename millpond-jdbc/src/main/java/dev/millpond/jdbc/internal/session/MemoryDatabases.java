package dev.millpond.jdbc.internal.session;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each in-memory database alive until the pool closes, by one open connection. Thread-safe.
 *
 * <p>A shared database gets an anchor: an extra connection that is never lent. A private database has only the connection
 * that made it, so that one outlives its session, and the next session is set up on it.
 */
final class MemoryDatabases {
    /** By URL. */
    @GuardedBy("this")
    private final Map<String, Connection> anchors = new HashMap<>();

    @GuardedBy("this")
    private final List<Session> betweenSessions = new ArrayList<>();

    @GuardedBy("this")
    private boolean closed;

    /** Tells whether a shared database has an anchor that works; a {@code SHUTDOWN} or a server's restart ends one. */
    boolean isAnchored(String url) {
        Connection anchor;
        synchronized (this) {
            anchor = anchors.get(url);
        }
        try {
            return anchor != null && anchor.isValid(1);
        } catch (SQLException | RuntimeException | AbstractMethodError unknown) {
            return false;
        }
    }

    /** Makes a connection the anchor of a shared database, and returns the one that is left over, to be closed. */
    synchronized @Nullable Connection anchor(String url, Connection connection) {
        return closed ? connection : anchors.put(url, connection);
    }

    /** Takes over the connection of a private database; false if the pool has closed. */
    synchronized boolean keep(Session ended) {
        return !closed && betweenSessions.add(ended);
    }

    /** Gives back the last session of a private database that the spec leads to, if one is waiting. */
    synchronized @Nullable Session resume(ConnectionSpec spec) {
        Optional<Session> found = betweenSessions.stream()
                .filter(old -> old.spec().hasAddressOf(spec))
                .findFirst();
        found.ifPresent(betweenSessions::remove);
        return found.orElse(null);
    }

    /** Returns all its connections, to be closed, and takes no more. */
    synchronized List<Connection> close() {
        closed = true;
        List<Connection> all = new ArrayList<>(anchors.values());
        betweenSessions.forEach(session -> all.add(session.raw()));
        anchors.clear();
        betweenSessions.clear();
        return all;
    }
}
