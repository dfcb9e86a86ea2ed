package dev.millpond.benchmarks.drill;

import static dev.millpond.benchmarks.drill.Contender.USUAL_TIMEOUT_MILLIS;

/** The rows of the table: a fault, and what a pool must do to pass. */
enum Drill {
    RESTART("Server down for 3 s under load", "once it is back, at most 1 fails; resumes in 2 s", USUAL_TIMEOUT_MILLIS),
    KILLED("5 just-used connections killed", "at most 1 of the next 5 requests fails", USUAL_TIMEOUT_MILLIS),
    SILENCE("Link silent for 5.5 s; 1 s timeout", "every borrow ends by 1.2 s; resumes in 2 s", 1000),
    RETURN("Return on a silent link, with a transaction or a stream open", "ends by 5.5 s", USUAL_TIMEOUT_MILLIS),
    HANDSHAKE("One handshake hangs; 2 s timeout", "all 8 borrowers are served", 2000),
    REFUSED("Logins refused for 6 s; 1 s timeout", "under 50 attempts; errors say why; resumes in 2 s", 1000),
    PASSWORD("Wrong password for 6 s; 1 s timeout", "at most 3 attempts; resumes in 0.5 s of the change", 1000),
    FAILOVER("Failover with 5 connections in use", "at most 5 of the next 20 writes fail", USUAL_TIMEOUT_MILLIS),
    LEAK("All connections leak; 1 s timeout", "the error names the holder", 1000),
    CLOSE("`close()` during a 1 s transaction", "it commits; no connection is left", USUAL_TIMEOUT_MILLIS);

    final String fault;
    final String goal;
    final long timeoutMillis;

    Drill(String fault, String goal, long timeoutMillis) {
        this.fault = fault;
        this.goal = goal;
        this.timeoutMillis = timeoutMillis;
    }

    Outcome run(Stage stage) throws Exception {
        return switch (this) {
            case RESTART -> Faults.restart(stage);
            case KILLED -> Faults.killed(stage);
            case SILENCE -> Faults.silence(stage);
            case RETURN -> Faults.silentReturn(stage);
            case HANDSHAKE -> Faults.hungHandshake(stage);
            case REFUSED -> Faults.refusedLogins(stage);
            case PASSWORD -> Faults.wrongPassword(stage);
            case FAILOVER -> Faults.failover(stage);
            case LEAK -> Faults.leak(stage);
            case CLOSE -> Faults.close(stage);
        };
    }
}
