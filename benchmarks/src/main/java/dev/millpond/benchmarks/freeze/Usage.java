package dev.millpond.benchmarks.freeze;

/** How a pool is being used when its process freezes. */
enum Usage {
    IDLE("Idle; one request arrives during the freeze", 0, 0, 900),
    LIGHT("One client, 50 ms between requests", 1, 50, 300),
    BUSY("8 clients, 2 ms between requests", 8, 2, 300);

    final String title;
    final int clients;
    final long pauseMillis;

    /** How long the process runs between freezes: enough to recover and, for an idle pool, to go idle. */
    final long runMillis;

    Usage(String title, int clients, long pauseMillis, long runMillis) {
        this.title = title;
        this.clients = clients;
        this.pauseMillis = pauseMillis;
        this.runMillis = runMillis;
    }
}
