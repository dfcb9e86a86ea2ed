package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random borrows of one pooled connection must do just what they do on a new connection each: the same results, the same errors
 * and the same committed rows. {@code -Dborrows} and {@code -Dseed} make a longer or another run.
 */
@Tag("one-jdk")
class FreshConnectionModelTest extends PoolTestBase {
    private static final int BORROWS = Integer.getInteger("borrows", 200);
    private static final int BORROWS_OF_A_POOL = 25;
    private static final long SEED = Long.getLong("seed", 1);
    private static final List<Integer> LEVELS = List.of(2, 4, 8, 8, 1, 0, 3);

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, true",
        "POSTGRES, false",
        "MARIADB, true",
        "MARIADB, false",
        "CONNECTOR_J, true",
        "CONNECTOR_J, false"
    })
    void aBorrowerCannotTellItsConnectionFromANewOne(Db db, boolean autoCommit) throws SQLException {
        String name = Db.newName();
        List<String> spaces = List.of(name + "a", name + "b");
        MillpondDataSource pool = null;
        for (String space : spaces) {
            db.server().execute("CREATE SCHEMA " + space);
        }
        for (String table : tables(name, spaces)) {
            db.server().execute("CREATE TABLE " + table + " (id int PRIMARY KEY)");
        }
        List<String> previous = List.of();
        try (Connection observer = db.server().connect()) {
            for (int borrow = 0; borrow < BORROWS; borrow++) {
                // A pool stops some savings for good once it has seen unusual work, so there are many pools.
                if (borrow % BORROWS_OF_A_POOL == 0) {
                    pool = pool(db);
                    pool.setAutoCommit(autoCommit);
                }
                long seed = SEED * 1_000_003 + borrow;
                Connection fresh = DriverManager.getConnection(db.url(), pool.getUsername(), pool.getPassword());
                fresh.setAutoCommit(autoCommit);
                List<String> expected = new Borrower(db, name, spaces, fresh, observer, seed).run();
                List<String> actual = new Borrower(db, name, spaces, pool.getConnection(), observer, seed).run();
                assertThat(actual).as("borrow %d, after %s", borrow, previous).isEqualTo(expected);
                assertThat(pool.stats().created()).as("after %s", actual).isOne();
                if ((borrow + 1) % BORROWS_OF_A_POOL == 0) {
                    pool.close();
                }
                previous = actual;
            }
        }
    }

    private static List<String> tables(String table, List<String> spaces) {
        return List.of(table, spaces.get(0) + "." + table, spaces.get(1) + "." + table);
    }

    private interface Step {
        Object run() throws SQLException;
    }

    private interface Command {
        void run() throws SQLException;
    }

    /** One borrow. What it does depends on its seed alone. */
    private static final class Borrower {
        private final boolean postgres;
        private final String table;
        private final List<String> spaces;
        private final Connection connection;
        private final Connection observer;
        private final Random random;
        private final List<String> transcript = new ArrayList<>();
        private Savepoint savepoint;
        private PreparedStatement kept;

        Borrower(Db db, String table, List<String> spaces, Connection connection, Connection observer, long seed) {
            this.postgres = db == Db.POSTGRES;
            this.table = table;
            this.spaces = spaces;
            this.connection = connection;
            this.observer = observer;
            this.random = new Random(new Random(seed).nextLong());
        }

        List<String> run() throws SQLException {
            // Anything unusual ends the putting off for the rest of a borrow, so most borrows have little of it.
            int unusualPercent = random.nextInt(3) * 12;
            for (int steps = random.nextInt(14); steps > 0; steps--) {
                if (random.nextInt(100) < unusualPercent) {
                    unusualStep();
                } else {
                    usualStep();
                }
            }
            connection.close();
            ask("committed", this::committedRows);
            for (String each : tables(table, spaces)) {
                execute(observer, "DELETE FROM " + each);
            }
            return transcript;
        }

        private void usualStep() {
            boolean flag = random.nextBoolean();
            int id = random.nextInt(3);
            switch (random.nextInt(16)) {
                case 0, 1, 2 -> tell("autocommit " + (id == 0), () -> connection.setAutoCommit(id == 0));
                case 3 -> tell("read-only " + flag, () -> connection.setReadOnly(flag));
                case 4 -> {
                    int level = pick(LEVELS);
                    tell("isolation " + level, () -> connection.setTransactionIsolation(level));
                }
                case 5, 6 -> moveTo(connection, flag ? spaces.get(0) : pick(List.of(spaces.get(1), home(), "nowhere")));
                case 7 -> tell("commit", connection::commit);
                case 8 -> tell("rollback", connection::rollback);
                case 9, 10 -> send(connection, "INSERT INTO " + table + " VALUES (" + id + ")");
                case 11, 12 -> ask("server", () -> query(connection, serverState()));
                case 13 ->
                    ask("getters", () -> List.of(connection.getAutoCommit(), connection.isReadOnly(), catalog()));
                case 14 -> ask("level", connection::getTransactionIsolation);
                default -> ask("committed", this::committedRows);
            }
        }

        private void unusualStep() {
            switch (random.nextInt(11)) {
                case 0 -> tell("savepoint", () -> savepoint = connection.setSavepoint());
                case 1 -> {
                    if (savepoint != null) {
                        tell("to savepoint", () -> connection.rollback(savepoint));
                    }
                }
                case 2 -> send(connection, "SELECT nothing FROM nowhere");
                case 3, 4 -> send(connection, pick(List.of("BEGIN", "COMMIT", "ROLLBACK")));
                case 5 -> send(connection, pick(sessionChanges()));
                case 6 ->
                    tell("prepare", () -> kept = connection.prepareStatement("INSERT INTO " + table + " VALUES (9)"));
                case 7 -> {
                    if (kept != null) {
                        ask("prepared", kept::executeUpdate);
                    }
                }
                case 8 -> ask("schema", connection::getSchema);
                case 9 ->
                    ask(
                            "tables",
                            () -> connection
                                    .getMetaData()
                                    .getTables(null, null, table, null)
                                    .next());
                default -> tell("unwrap", () -> useDriver(connection.unwrap(Connection.class)));
            }
        }

        private void useDriver(Connection driver) {
            boolean flag = random.nextBoolean();
            switch (random.nextInt(6)) {
                case 0 -> tell("its autocommit " + flag, () -> driver.setAutoCommit(flag));
                case 1 -> tell("its read-only " + flag, () -> driver.setReadOnly(flag));
                case 2 -> tell("its commit " + flag, flag ? driver::commit : driver::rollback);
                case 3 -> moveTo(driver, pick(spaces));
                case 4 -> send(driver, "INSERT INTO " + table + " VALUES (8)");
                default -> ask("its server", () -> query(driver, serverState()));
            }
        }

        /** PostgreSQL's driver asks the server once for each connection, which a failed transaction refuses. */
        private String catalog() throws SQLException {
            return postgres ? "" : connection.getCatalog();
        }

        private String home() {
            return postgres ? "public" : "test";
        }

        private void moveTo(Connection through, String space) {
            tell("move to " + space, postgres ? () -> through.setSchema(space) : () -> through.setCatalog(space));
        }

        private List<String> sessionChanges() {
            return postgres
                    ? List.of(
                            "SET search_path = " + spaces.get(1),
                            "SET LOCAL search_path = " + spaces.get(1),
                            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                            "SET LOCAL transaction_isolation = serializable",
                            "SET default_transaction_isolation = serializable")
                    : List.of(
                            "USE " + spaces.get(1),
                            "SET autocommit = 0",
                            "SET TRANSACTION READ ONLY",
                            "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE");
        }

        private String serverState() {
            return postgres
                    ? "SELECT concat_ws(' ', current_setting('search_path'), current_setting('transaction_isolation'), current_setting('transaction_read_only'))"
                    : "SELECT concat_ws(' ', DATABASE(), @@autocommit, @@in_transaction, @@tx_isolation, @@tx_read_only)";
        }

        private List<String> committedRows() throws SQLException {
            List<String> rows = new ArrayList<>();
            for (String each : tables(table, spaces)) {
                rows.add(query(observer, "SELECT concat(count(*), '/', coalesce(sum(id), 0)) FROM " + each));
            }
            return rows;
        }

        private <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        private void send(Connection through, String sql) {
            tell(sql, () -> execute(through, sql));
        }

        private void tell(String what, Command command) {
            ask(what, () -> {
                command.run();
                return "done";
            });
        }

        private void ask(String what, Step step) {
            try {
                transcript.add(what + ": " + step.run());
            } catch (SQLException e) {
                transcript.add(what + ": " + e.getClass().getSimpleName() + " " + e.getSQLState());
            }
        }
    }
}
