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

    /** If anyone is writing, a server that answers is asked at every tick. */
    boolean isDue(long now, boolean busy) {
        return urgent || (busy && !failed && now != startedAt) || now - startedAt >= SLOW - SLACK;
    }
}
