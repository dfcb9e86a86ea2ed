package dev.millpond.benchmarks.tenants;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.benchmarks.load.Pools;
import dev.millpond.benchmarks.load.Trial;
import dev.millpond.benchmarks.report.Series;
import dev.millpond.benchmarks.report.Table;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** One row of the table: a pool of each kind, with the same tenants. */
final class Match {
    static final int SIZE = 8;
    static final String HEAD = """
            | Tenants kept apart on | Link | Tenants | Threads | Requests a second: Millpond | HikariCP | Ratio (spread) \
            | Changed tenant, %: Millpond / HikariCP |
            |---|---|--:|--:|--:|--:|--:|--:|
            """;

    /** What a row measures. */
    record Case(Tenancy tenancy, String link, String url, int tenants, int threads) {}

    private final Case of;
    private final Lookups millpondLookups;
    private final Lookups hikariLookups;
    private final Trial millpond;
    private final Trial hikari;

    Match(Case of, Pools pools, long seed) throws SQLException {
        this.of = of;
        millpondLookups = new Lookups(openMillpond(of, pools), of.tenancy.lookup, of.tenants, seed);
        hikariLookups = new Lookups(openHikari(of, pools), of.tenancy.lookup, of.tenants, seed);
        millpond = new Trial(millpondLookups);
        hikari = new Trial(hikariLookups);
    }

    private static Lookups.Source openMillpond(Case of, Pools pools) throws SQLException {
        MillpondDataSource pool = Pools.millpond(of.url, SIZE);
        pool.setMinSize(
                SIZE); // As HikariCP's default. With few threads the pool would shrink in the course of a long run.
        pools.start(pool, SIZE);
        List<SessionState> states =
                IntStream.range(0, of.tenants).mapToObj(of.tenancy::state).toList();
        return tenant -> pool.getConnection(states.get(tenant));
    }

    private static Lookups.Source openHikari(Case of, Pools pools) throws SQLException {
        HikariDataSource pool = Pools.hikari(of.url, SIZE);
        of.tenancy.prepare(pool);
        pools.start(pool, SIZE);
        return tenant -> {
            Connection connection = pool.getConnection();
            of.tenancy.choose(connection, tenant); // A failure ends the run, which closes the pool.
            return connection;
        };
    }

    List<Trial> trials() {
        return List.of(millpond, hikari);
    }

    String everyRound() {
        return "%s, %s, %d tenants, %d threads. Millpond: %s; HikariCP: %s"
                .formatted(of.tenancy.title, of.link, of.tenants, of.threads, millpond.perSecond(), hikari.perSecond());
    }

    String row() {
        return Table.line(List.of(
                of.tenancy.title,
                of.link,
                Integer.toString(of.tenants),
                Integer.toString(of.threads),
                millpond.perSecond().withSpread(),
                hikari.perSecond().withSpread(),
                millpond.perSecond().ratioTo(hikari.perSecond()),
                Series.write(millpondLookups.percentChanged()) + " / " + Series.write(hikariLookups.percentChanged())));
    }
}
