package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import java.lang.System.Logger.Level;
import java.util.function.BiConsumer;

/**
 * Logs one server's changes of state. A loaded server may miss probe after probe, so a repeated warning is held back for a
 * minute, and is then logged if it still holds. The lock of the {@link Cluster} guards it.
 */
final class StateLog {
    private static final long QUIET = 60_000_000_000L;

    // What the log last said.
    private State state = State.STARTING;
    private Role role = Role.UNKNOWN;

    private String warning = "";
    private long warnedAt;

    void note(Standing server, long now, BiConsumer<Level, String> log) {
        boolean isRepeat = !warning.isEmpty() && server.why().equals(warning) && now - warnedAt < QUIET;
        if (isRepeat || (server.state() == state && server.role() == role)) {
            return;
        }
        boolean wasServing = state == State.SERVING;
        state = server.state();
        role = server.role();
        switch (state) {
            case STARTING -> {
                if (wasServing) {
                    log.accept(Level.INFO, server.name() + " does not serve for now: " + server.why());
                }
            }
            case SERVING ->
                log.accept(
                        Level.INFO,
                        server.name() + " serves as " + (role == Role.PRIMARY ? "the primary" : "a replica"));
            case DRAINED -> log.accept(Level.INFO, server.name() + " is drained");
            default -> {
                warning = server.why();
                warnedAt = now;
                log.accept(Level.WARNING, server.name() + " is out: " + warning);
            }
        }
    }
}
