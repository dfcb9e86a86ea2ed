package dev.millpond.jdbc.internal.cluster;

/** When one server is asked. The lock of the {@link Cluster} guards it. */
final class Schedule {
    /** The time between probes when nobody waits for one, and between attempts to connect. */
    static final long SLOW = 500_000_000;

    /** Ticks come a little early or late. */
    private static final long SLACK = 20_000_000;

    boolean running;
    long startedAt;
    boolean failed;

    /** Whether the next probe must begin as soon as it can. */
    boolean urgent = true;

    /** Whether it is drained, and has been asked for the last time. */
    boolean resting;

    /** It gets no work until a probe of at least this number has ended; 0 when one has. */
    private long doubtedUntil;

    private long doubtedAt;

    void doubt(long nextRound, long now) {
        doubtedUntil = nextRound;
        doubtedAt = now;
    }

    boolean isDoubted() {
        return doubtedUntil != 0;
    }

    /** A probe that fails at once ends no doubt, or borrowers would raise it again as fast as they can connect. */
    void noteEnd(long round, boolean answered, boolean wasLast, long now) {
        running = false;
        failed = !answered;
        if (wasLast || (round >= doubtedUntil && (answered || now - doubtedAt >= SLOW - SLACK))) {
            doubtedUntil = 0;
        }
    }

    /** If anyone is writing, a server that answers is asked at every tick. */
    boolean isDue(long now, boolean busy) {
        return urgent || (busy && !failed && now != startedAt) || now - startedAt >= SLOW - SLACK;
    }
}
