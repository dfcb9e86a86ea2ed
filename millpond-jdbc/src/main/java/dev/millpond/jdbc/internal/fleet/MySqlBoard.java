package dev.millpond.jdbc.internal.fleet;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Shows an entry as named locks, the only state of an idle session that its user's other sessions can read. Locks cannot be
 * listed, so each name has the session's id in it, and stands for one bit.
 *
 * <p>There are two banks of bits, and a lock for each that says which to read. A writer fills the other bank, and then switches.
 */
final class MySqlBoard extends Board {
    private static final int BUDGET_BITS = 16;
    private static final int SHARE_BITS = 10;
    private static final int BITS = BUDGET_BITS + 3 * SHARE_BITS;

    private static final String SELF =
            "SELECT CONNECTION_ID(), LEAST(@@max_connections, IF(@@max_user_connections > 0, @@max_user_connections, @@max_connections))";

    /** A user's name may have an at-sign of its own. */
    private static final String ROLL = "SELECT id, time * 1000, CASE " + whenBank(0) + whenBank(1)
            + "END FROM information_schema.processlist"
            + " WHERE user = LEFT(USER(), CHAR_LENGTH(USER()) - LOCATE('@', REVERSE(USER())))";

    private final long[] banks = new long[2];
    private int bank;

    MySqlBoard(Connection connection) throws SQLException {
        super(connection, SELF, ROLL);
    }

    private static String whenBank(int bank) {
        return IntStream.range(0, BITS)
                .mapToObj(bit -> isHeld(bank + "." + bit) + "*" + (1L << bit))
                .collect(Collectors.joining("+", "WHEN " + isHeld(bank + "") + " THEN ", " "));
    }

    /** Only the session itself can set its bits. */
    private static String isHeld(String lock) {
        return "(IS_USED_LOCK(CONCAT('" + prefix(lock) + "',id))<=>id)";
    }

    private static String prefix(String lock) {
        return Entry.FORMAT + " " + lock + " ";
    }

    @Override
    void show(Entry own) throws SQLException {
        long bits = own.budget();
        for (int field : new int[] {own.floor(), own.wants(), own.has()}) {
            bits = (bits << SHARE_BITS) | field;
        }
        int next = 1 - bank;
        StringJoiner changes = new StringJoiner(", ", "DO ", "");
        for (int bit = 0; bit < BITS; bit++) {
            if (isSet(bits, bit) != isSet(banks[next], bit)) {
                changes.add(set(next + "." + bit, isSet(bits, bit)));
            }
        }
        changes.add(set(next + "", true)).add(set(bank + "", false));
        try (Statement statement = connection.createStatement()) {
            statement.execute(changes.toString());
        }
        banks[next] = bits;
        bank = next;
    }

    private static boolean isSet(long bits, int bit) {
        return (bits & (1L << bit)) != 0;
    }

    private String set(String lock, boolean held) {
        return (held ? "GET_LOCK('" : "RELEASE_LOCK('") + prefix(lock) + self + (held ? "', 0)" : "')");
    }

    @Override
    Entry parse(String text) {
        long bits = Long.parseLong(text);
        return new Entry((int) (bits >> (3 * SHARE_BITS)), field(bits, 2), field(bits, 1), field(bits, 0));
    }

    private static int field(long bits, int index) {
        return (int) (bits >> (index * SHARE_BITS)) & ((1 << SHARE_BITS) - 1);
    }
}
