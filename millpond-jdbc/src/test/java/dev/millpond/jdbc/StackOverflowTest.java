package dev.millpond.jdbc;

import static dev.millpond.jdbc.PoolTestBase.eventually;
import static dev.millpond.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.logging.LogManager;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs a borrow with less and less stack left, so that the overflow strikes at each step in turn. It has a JVM of its own,
 * since an overflow can ruin a class of the driver's or the JDK's.
 */
class StackOverflowTest {
    private enum Ending {
        CLOSE,
        ABORT,
        REPAIR,
        EVICT
    }

    private static final int SUCCESSES_THAT_END_A_SWEEP = 3;

    private MillpondDataSource pool;
    private String insert;
    private Ending ending;
    private boolean works;
    private int framesToUnwind;
    private Throwable lastFailure;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "H2"})
    void noOverflowLosesAConnectionOrCommits(Db db) throws Exception {
        String login = db == Db.H2
                ? ""
                : "?user=" + db.server().username() + "&password=" + db.server().password();
        assertThat(Fork.run("-XX:TieredStopAtLevel=1", getClass(), db.url() + login, Db.newName()))
                .contains("swept");
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        try (MillpondDataSource pool = new MillpondDataSource()) {
            pool.setJdbcUrl(args[0]);
            pool.setMaximumPoolSize(1);
            pool.setCloseGrace(0);
            execute(pool, "CREATE TABLE " + args[1] + " (id int)");
            StackOverflowTest test = new StackOverflowTest();
            test.pool = pool;
            test.insert = "INSERT INTO " + args[1] + " VALUES (1)";
            for (Ending ending : Ending.values()) {
                test.sweep(ending, false, 1);
            }
            test.sweep(Ending.CLOSE, true, 3);
            assertThat(PoolTestBase.count(pool, args[1])).isEqualTo("0");
        }
        System.out.println("swept");
    }

    private void sweep(Ending how, boolean withWork, int step) throws Exception {
        ending = how;
        works = withWork;
        borrow(); // With stack to spare, so that the driver's classes are initialised.
        int overflows = 0;
        for (int spare = 0, successes = 0; successes < SUCCESSES_THAT_END_A_SWEEP; spare += step) {
            awaitRecovery(spare);
            framesToUnwind = spare;
            lastFailure = null;
            Thread deep = new Thread(null, this::dive, "deep", 256 << 10);
            deep.start();
            deep.join();
            successes = lastFailure != null ? 0 : successes + 1;
            overflows += lastFailure != null ? 1 : 0;
        }
        assertThat(overflows).isPositive();
        try (Connection next = pool.getConnection()) {
            assertThat(next.getAutoCommit()).isTrue();
        }
    }

    private void awaitRecovery(int spare) throws SQLException {
        try {
            eventually(() -> pool.stats().idle() == 1);
        } catch (ConditionTimeoutException lost) {
            System.out.println(ending + " before " + spare + " spare frames: " + pool.stats());
            if (lastFailure != null) {
                lastFailure.printStackTrace();
            }
            pool.getConnection().close(); // Its timeout says who holds the connection.
            throw lost;
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private void dive() {
        try {
            dive();
        } catch (StackOverflowError bottom) {
            if (framesToUnwind-- > 0) {
                throw bottom;
            }
            try {
                borrow();
            } catch (Throwable failure) {
                lastFailure = failure; // A driver may wrap the overflow.
            }
        }
    }

    private void borrow() throws SQLException {
        Connection connection = pool.getConnection();
        try {
            connection.setAutoCommit(false);
            if (works) {
                execute(connection, insert);
            }
            if (ending == Ending.ABORT) {
                connection.abort(Runnable::run);
            } else if (ending == Ending.REPAIR) {
                pool.repair(connection, new SQLException("broken"));
            } else if (ending == Ending.EVICT) {
                pool.evictConnection(connection);
            }
        } finally {
            connection.close();
        }
    }
}
