package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.internal.stuck.Link;
import dev.millpond.jdbc.internal.stuck.StuckCalls;
import dev.millpond.pool.internal.slot.WaitWatcher.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One look at the sessions of holders that have waited long, which frees those whose session is gone. */
record Inquiry(StuckCalls judge, List<Wait<Session>> waits) {
    void through(Session idle) throws SQLException {
        idle.owed().catchUp();
        try {
            ask(idle.raw());
        } catch (SQLException noEvidence) {
            // The check that follows shows whether the connection still works.
        }
        idle.endOwnTransaction();
    }

    /** Uses a bare connection, with none of the pool's set-up, and closes it. */
    void through(Connection witness, int timeoutMillis) throws SQLException {
        try (witness) {
            witness.setNetworkTimeout(Runnable::run, timeoutMillis);
            ask(witness);
        }
    }

    private void ask(Connection witness) throws SQLException {
        Map<Link, String> gone =
                judge.findGone(waits.stream().map(Inquiry::linkOf).toList(), witness);
        for (Wait<Session> wait : waits) {
            Link link = linkOf(wait);
            String why = gone.get(link);
            if (why != null && judge.currentWait(link) == wait.number) {
                link.cut(why);
                wait.resource.log().noteGone();
                wait.whyEnded = why;
            }
        }
    }

    /** Only a session with a link is ever seen to wait. */
    private static Link linkOf(Wait<Session> wait) {
        return Objects.requireNonNull(wait.resource.link);
    }
}
