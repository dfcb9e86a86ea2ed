package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedMemoryTest extends PoolTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"", "IF NOT EXISTS"})
    void aPoolOfOneRunsTheScriptInItsUrlOnce(String condition) throws Exception {
        MillpondDataSource pool =
                pool(Db.H2.url() + ";INIT=CREATE TABLE " + condition + " seed (id int)\\;INSERT INTO seed VALUES (1)");

        assertThat(count(pool, "seed")).isEqualTo("1");
    }

    @Test
    void theLastConnectionStaysOpenOnlyUntilThereIsAnother() throws Exception {
        MillpondDataSource pool = pool(Db.H2);
        String table = newTable(pool);
        execute(pool, "INSERT INTO " + table + " VALUES (1)");

        pool.drain(Duration.ofMinutes(1));
        pool.resume();

        assertThat(count(pool, table)).isEqualTo("1");
        assertThat(query(pool, "SELECT count(*) FROM INFORMATION_SCHEMA.SESSIONS"))
                .isEqualTo("1");
    }

    @Test
    void anAbortedConnectionWithACallInItKeepsTheDatabaseUntilThereIsAnother() throws Exception {
        SpyDriver driver = new SpyDriver();
        DatabaseMetaData metadata = driver.make(DatabaseMetaData.class);
        driver.answers.put("Connection.getMetaData", arguments -> metadata);
        driver.answers.put("DatabaseMetaData.getURL", arguments -> "jdbc:h2:mem:shop");
        CountDownLatch release = new CountDownLatch(1);
        driver.answers.put("Connection.nativeSQL", arguments -> String.valueOf(release.await(1, TimeUnit.HOURS)));
        MillpondDataSource pool = pool(driver.dataSource());
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        Future<String> call = threads.submit(() -> connection.nativeSQL(""));
        eventually(() -> driver.count("Connection.nativeSQL") == 1);
        driver.calls.clear();

        connection.abort(Runnable::run);
        pool.getConnection().close();

        assertThat(driver.calls)
                .filteredOn(name -> name.matches("DataSource.getConnection|Connection.(rollback|close)"))
                .containsExactly("Connection.rollback", "DataSource.getConnection", "Connection.close");
        release.countDown();
        call.get();
    }
}
