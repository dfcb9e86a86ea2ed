package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("one-jdk")
class FleetReplicasTest extends ReplicaTestBase {
    private MillpondDataSource member(Db kind) throws SQLException {
        MillpondDataSource pool = withOneReplica(kind);
        pool.setMaximumPoolSize(20);
        pool.setFleetBudget(8);
        return started(pool);
    }

    private FleetStats sharing(int port, int members, int share) {
        // Each member has one idle connection, one to coordinate on, and a probe.
        return new FleetStats(name(port), FleetStats.State.SHARING, Optional.empty(), 8, members, share, 3 * members);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void eachServerHasABudgetOfItsOwnWhichCountsTheProbes(Db kind) throws Exception {
        MillpondDataSource pool = member(kind);
        MillpondDataSource other = member(kind);
        int primary = servers.primary().port();
        int replica = servers.first().port();
        eventually(() -> pool.fleetStats().equals(List.of(sharing(primary, 2, 2), sharing(replica, 2, 2))));

        assertThat(other.drain(name(replica), Duration.ofMinutes(1))).isTrue();
        eventually(() -> pool.fleetStats().equals(List.of(sharing(primary, 2, 2), sharing(replica, 1, 6))));

        // Reads that fall back on the primary leave half of its share to writes.
        eventually(() -> other.fleetStats().get(0).share() == 2);
        try (Connection first = reader(other)) {
            assertThat(portOf(first)).isEqualTo(primary);
            other.setConnectionTimeout(250);
            Future<Integer> second = threads.submit(() -> readsFrom(other));
            assertThatThrownBy(second::get).hasMessageContaining("reads hold the 1 connections");
        }
    }

    @Test
    void readsThatWaitForTheirHalfOfThePrimaryCountAsDemand() throws Exception {
        MillpondDataSource pool = member(Db.POSTGRES);
        MillpondDataSource hungry = member(Db.POSTGRES);
        List.of(pool, hungry).forEach(each -> {
            each.setMaximumPoolSize(20);
            each.setFleetBudget(20);
        });
        assertThat(pool.drain(name(servers.first().port()), Duration.ofMinutes(1)))
                .isTrue();
        CountDownLatch done = new CountDownLatch(1);
        try {
            for (int i = 0; i < 20; i++) {
                var unused = threads.submit(() -> holdUntil(done, hungry.getConnection()));
            }
            eventually(() -> hungry.fleetStats().get(0).share() == 14);
            for (int i = 0; i < 8; i++) {
                var unused = threads.submit(() -> holdUntil(done, reader(pool)));
            }

            eventually(() -> pool.fleetStats().get(0).share() == 8);
        } finally {
            done.countDown();
        }
    }

    private int holdUntil(CountDownLatch done, Connection connection) throws Exception {
        try (connection) {
            int port = portOf(connection);
            done.await();
            return port;
        }
    }
}
