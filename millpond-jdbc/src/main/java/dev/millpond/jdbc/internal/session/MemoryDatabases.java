package dev.millpond.jdbc.internal.session;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.jdbc.internal.vendor.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each in-memory database alive until the pool closes. Thread-safe.
 *
 * <p>When the pool lets go of a database's last connection, that one waits here, open. For a private database the next session
 * is set up on it; for a shared one it is closed once another is open. No extra connection is made, since a login may run a
 * script, such as H2's {@code INIT}.
 */
final class MemoryDatabases {
    /** By URL, how many sessions the pool has on each shared database. */
    @GuardedBy("this")
    private final Map<String, Integer> sharers = new HashMap<>();

    @GuardedBy("this")
    private final List<Session> kept = new ArrayList<>();

    @GuardedBy("this")
    private boolean closed;

    /** Counts a new session, and returns the kept ones that are no longer needed, to be closed. */
    synchronized List<Session> opened(Database database) {
        if (database.storage() != Storage.SHARED_MEMORY) {
            return List.of();
        }
        sharers.merge(database.url(), 1, Integer::sum);
        List<Session> relieved =
                kept.stream().filter(old -> old.database().equals(database)).toList();
        kept.removeAll(relieved);
        return relieved;
    }

    /** Counts a session out, and takes it over if its database depends on it. False means that the caller must close it. */
    synchronized boolean keep(Session ended, boolean usable) {
        Database database = ended.database();
        boolean last = database.storage() == Storage.SHARED_MEMORY
                ? sharers.merge(database.url(), -1, Integer::sum) == 0
                : ended.holdsPrivateDatabase();
        return last && usable && !closed && kept.add(ended);
    }

    /** Gives back the last session of a private database that the spec leads to, if one is waiting. */
    synchronized @Nullable Session resume(ConnectionSpec spec) {
        Optional<Session> found = kept.stream()
                .filter(old -> old.database().storage() == Storage.PRIVATE_MEMORY
                        && old.spec().hasAddressOf(spec))
                .findFirst();
        found.ifPresent(kept::remove);
        return found.orElse(null);
    }

    /** Returns all its sessions, to be closed, and takes no more. */
    synchronized List<Session> close() {
        closed = true;
        List<Session> all = List.copyOf(kept);
        kept.clear();
        return all;
    }
}
