package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.Workload;
import dev.millpond.testkit.ManualClock;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WorkloadsTest extends PoolTestBase {
    private final ManualClock clock = new ManualClock();
    private MillpondDataSource pool;

    @BeforeEach
    void open() {
        pool = pool(Db.H2);
        pool.setClock(clock);
        pool.setMaximumPoolSize(4);
        pool.addWorkload(Workload.named("web").withReserve(1));
        pool.addWorkload(Workload.named("batch").withMax(2).withTimeout(Duration.ofSeconds(2)));
    }

    private Future<String> waitingFor(DataSource source) {
        Future<String> answer = threads.submit(() -> query(source, "SELECT 1"));
        eventually(() -> pool.stats().waiting() == 1);
        return answer;
    }

    @Test
    void aReserveIsKeptFromOthers() throws Exception {
        Connection first = borrow(pool, 3).get(0);
        Future<String> fourth = waitingFor(pool);
        assertThat(query(pool.workload("web"), "SELECT 1")).isEqualTo("1");
        assertThat(fourth).isNotDone();
        first.close();
        assertThat(fourth.get(60, TimeUnit.SECONDS)).isEqualTo("1");
    }

    @Test
    void aWorkloadAtItsMaximumTimesOutByItsOwnLimitAndIsNamed() throws SQLException {
        borrow(pool.workload("batch"), 2);
        Future<String> third = waitingFor(pool.workload("batch"));
        assertThat(query(pool, "SELECT 1")).isEqualTo("1");
        clock.advance(Duration.ofSeconds(2));
        assertThatThrownBy(() -> third.get(60, TimeUnit.SECONDS))
                .cause()
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContainingAll("timed out", "workload batch");
    }

    @Test
    void aViewFollowsALiveChange() throws Exception {
        WorkloadDataSource batch = pool.workload("batch");
        borrow(batch, 2);
        Future<String> third = waitingFor(batch);
        pool.addWorkload(Workload.named("batch").withMax(3));
        assertThat(third.get(60, TimeUnit.SECONDS)).isEqualTo("1");
        pool.removeWorkload("batch");
        try (Connection connection = batch.getConnection(SessionState.none().withSchema("INFORMATION_SCHEMA"))) {
            assertThat(connection.getSchema()).isEqualTo("INFORMATION_SCHEMA");
        }
    }

    @Test
    void anUnknownNameIsRefusedWithTheKnownOnes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.workload("wbe"))
                .withMessageContainingAll("wbe", "web", "batch");
    }

    @Test
    void aViewLeadsToThePoolButNeitherStartsNorClosesIt() throws SQLException {
        WorkloadDataSource web = pool.workload("web");
        assertThat(web.unwrap(MillpondDataSource.class)).isSameAs(pool);
        assertThat(web.unwrap(DataSource.class)).isSameAs(web);
        assertThat(web.isWrapperFor(MillpondDataSource.class)).isTrue();
        assertThat(pool.isRunning()).isFalse();
        assertThat(web.getClass().getMethods()).extracting(Method::getName).doesNotContain("close", "shutdown");
        pool.close();
        assertThatThrownBy(web::getConnection).hasMessageContaining("has been closed");
    }
}
