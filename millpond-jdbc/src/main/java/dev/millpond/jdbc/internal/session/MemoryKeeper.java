package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.internal.vendor.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps in-memory databases alive. When the pool lets go of the connection that one depends on, that connection waits here,
 * open: for a private database until the pool wants a connection again, and for a shared one until another is open. Thread-safe.
 */
final class MemoryKeeper {
    // Guarded by this.
    /** By URL, the pool's connections to each shared database. */
    private final Map<String, Integer> open = new HashMap<>();

    private final List<Session> kept = new ArrayList<>();
    private boolean closed;

    /** Counts a new connection, and returns the kept ones that it relieves, to be closed. */
    synchronized List<Session> opened(Database database) {
        if (database.storage() != Storage.SHARED_MEMORY) {
            return List.of();
        }
        open.merge(database.url(), 1, Integer::sum);
        List<Session> relieved =
                kept.stream().filter(old -> old.database().equals(database)).toList();
        kept.removeAll(relieved);
        return relieved;
    }

    /** Tells whether a connection that the pool is done with must stay open, and if so keeps it. */
    synchronized boolean keep(Session session, boolean healthy) {
        Database database = session.database();
        boolean last = database.storage() == Storage.SHARED_MEMORY
                ? open.merge(database.url(), -1, Integer::sum) == 0
                : session.holdsDatabase();
        return last && healthy && !closed && kept.add(session);
    }

    /** Takes back a kept connection to a private database of the kind that the recipe would open. */
    synchronized @Nullable Session take(Recipe recipe) {
        Optional<Session> found = kept.stream()
                .filter(old -> old.holdsDatabase() && old.recipe().hasAddressOf(recipe))
                .findFirst();
        found.ifPresent(kept::remove);
        return found.orElse(null);
    }

    /** Returns all kept connections, to be closed, and keeps no more. */
    synchronized List<Session> close() {
        closed = true;
        List<Session> all = List.copyOf(kept);
        kept.clear();
        return all;
    }
}
