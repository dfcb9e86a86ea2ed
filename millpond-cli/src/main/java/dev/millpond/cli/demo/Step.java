package dev.millpond.cli.demo;

import dev.millpond.cli.shell.CommandFailure;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs an incident's slow actions, one at a time, beside the thread that drives the traffic. */
final class Step {
    /** Something done to a database. */
    interface Action {
        void run() throws SQLException;
    }

    private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);
    private String what = "";

    /** Takes words that follow "could not". */
    void start(String what, Action action) {
        this.what = what;
        running = CompletableFuture.runAsync(() -> {
            try {
                action.run();
            } catch (SQLException e) {
                throw new CompletionException(e);
            }
        });
    }

    /** Throws a {@link CommandFailure} if the action failed. */
    boolean isDone() {
        boolean done = running.isDone();
        try {
            running.getNow(null);
        } catch (CompletionException e) {
            throw new CommandFailure("the demo could not " + what, e);
        }
        return done;
    }
}
