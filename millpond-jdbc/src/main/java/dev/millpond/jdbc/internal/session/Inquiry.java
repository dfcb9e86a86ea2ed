package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.internal.stuck.Link;
import dev.millpond.jdbc.internal.stuck.StuckCalls;
import dev.millpond.jdbc.internal.stuck.WatchedSockets;
import dev.millpond.pool.internal.slot.WaitWatcher.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One look at the sessions of holders that have waited long, which frees those whose session is gone. */
record Inquiry(StuckCalls judge, List<Wait<Session>> waits) {
    void through(Session idle) throws SQLException {
        idle.owed().catchUp();
        try {
            ask(idle.raw(), idle.link);
        } catch (SQLException | IOException noEvidence) {
            // The check that follows shows whether the connection still works.
        }
        idle.endOwnTransaction();
    }

    /** Uses a bare connection, with none of the pool's set-up, and closes it. */
    void through(WatchedSockets.Opened opened) throws SQLException, IOException {
        try (Connection witness = opened.connection()) {
            ask(witness, judge.watch(opened));
        }
    }

    private void ask(Connection witness, @Nullable Link witnessLink) throws SQLException, IOException {
        for (Wait<Session> wait : waits) {
            Session session = wait.resource;
            Link link = session.link;
            if (link != null && witnessLink != null && judge.freeIfGone(link, wait.number, witness, witnessLink)) {
                session.log().noteGone();
                wait.whyEnded = link.whyCut();
            }
        }
    }
}
