package dev.millpond.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.ServerStats.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ServerMetersTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String SERVER = "millpond_pool_server_";

    private final Scrape scrape = new Scrape();
    private volatile List<ServerStats> listed = List.of();

    private final MillpondDataSource pool = new MillpondDataSource() {
        @Override
        public List<ServerStats> servers() {
            return listed;
        }
    };

    private ServerStats server(String name, Role role, State state, Duration lag) {
        return new ServerStats(name, role, state, Optional.empty(), Optional.ofNullable(lag), pool.stats(), 7, 3);
    }

    private static String series(String meter, String server) {
        return SERVER + meter + "{pool=\"db\",server=\"" + server + "\"}";
    }

    @Test
    void comeAndGoWithTheListAndOutlastAPromotion() {
        try (pool) {
            pool.setPoolName("db");
            PoolMetrics.of(pool).bindTo(scrape.registry);
            assertThat(scrape.shape(SERVER)).isEmpty();

            listed = List.of(
                    server("a:1", Role.PRIMARY, State.SERVING, null),
                    server("b:2", Role.REPLICA, State.LAGGING, Duration.ofMillis(2500)));
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(scrape.samples())
                            .containsEntry(series("primary", "a:1"), 1.0)
                            .containsEntry(series("serving", "a:1"), 1.0)
                            .containsEntry(series("lag_seconds", "a:1"), Double.NaN)
                            .containsEntry(series("primary", "b:2"), 0.0)
                            .containsEntry(series("serving", "b:2"), 0.0)
                            .containsEntry(series("lag_seconds", "b:2"), 2.5)
                            .containsEntry(series("reads_total", "b:2"), 7.0)
                            .containsEntry(series("writes_total", "b:2"), 3.0));

            listed = List.of(server("b:2", Role.PRIMARY, State.SERVING, null));
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(scrape.samples())
                            .containsEntry(series("primary", "b:2"), 1.0)
                            .allSatisfy((series, value) -> assertThat(series).doesNotContain("a:1")));
        }
        await().atMost(PATIENCE).until(() -> scrape.registry.getMeters().isEmpty());
    }
}
