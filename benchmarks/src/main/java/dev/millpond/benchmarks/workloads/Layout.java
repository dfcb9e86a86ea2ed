package dev.millpond.benchmarks.workloads;

import dev.millpond.benchmarks.load.Pools;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.pool.Workload;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** One way to share ten connections between web requests and batch work. */
record Layout(String title, DataSource web, DataSource batch) {
    static final int SIZE = 10;
    private static final int RESERVE = 3;

    static List<Layout> all(Pools pools, String url) throws SQLException {
        MillpondDataSource divided = pools.start(Pools.millpond(url, SIZE), SIZE);
        divided.addWorkload(Workload.named("web").withReserve(RESERVE));
        divided.addWorkload(Workload.named("batch"));
        DataSource millpond = pools.start(Pools.millpond(url, SIZE), SIZE);
        DataSource hikari = pools.start(Pools.hikari(url, SIZE), SIZE);
        int rest = SIZE - RESERVE;
        return List.of(
                new Layout(
                        "Millpond, " + RESERVE + " reserved for web",
                        divided.workload("web"),
                        divided.workload("batch")),
                new Layout("Millpond, no workloads", millpond, millpond),
                new Layout("HikariCP, one pool", hikari, hikari),
                new Layout(
                        "HikariCP, pools of " + RESERVE + " and " + rest,
                        pools.start(Pools.hikari(url, RESERVE), RESERVE),
                        pools.start(Pools.hikari(url, rest), rest)));
    }
}
