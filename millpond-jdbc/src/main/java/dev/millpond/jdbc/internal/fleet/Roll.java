package dev.millpond.jdbc.internal.fleet;

import java.util.Comparator;
import java.util.List;

/**
 * One reading of the server.
 *
 * @param sessions all sessions of the user, whoever opened them
 * @param rows those of them that show an entry, in any order
 */
public record Roll(int sessions, List<Row> rows) {
    /** The pause between a member's readings in a small fleet. */
    static final long LEAST_PAUSE = 500_000_000;

    /** A reading costs the server time for each session, so a fleet of any size makes at most 50 a second. */
    private static final long PAUSE_FOR_EACH_MEMBER = 20_000_000;

    /** How many pauses of silence end a membership. */
    static final int PAUSES_TO_EXPIRY = 6;

    /**
     * One member.
     *
     * @param id its coordinating session
     * @param silentNanos the time since that session's last statement, on the server's clock
     */
    public record Row(long id, long silentNanos, Entry entry) {}

    /** Returns the time until the next reading. */
    long pause() {
        return Math.max(LEAST_PAUSE, rows.size() * PAUSE_FOR_EACH_MEMBER);
    }

    /** Returns the members that have not expired, in an order that all agree on. */
    List<Row> live() {
        long expiry = PAUSES_TO_EXPIRY * pause();
        return rows.stream()
                .filter(row -> row.silentNanos <= expiry)
                .sorted(Comparator.comparingLong(Row::id))
                .toList();
    }
}
