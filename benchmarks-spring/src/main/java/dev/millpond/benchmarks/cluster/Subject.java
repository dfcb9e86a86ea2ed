package dev.millpond.benchmarks.cluster;

import com.zaxxer.hikari.HikariDataSource;
import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** One contender's data source, which reaches each server through a proxy of its own. */
final class Subject implements AutoCloseable {
    /** Which servers the data source knows, and what it promises. */
    enum Layout {
        PRIMARY_ONLY,
        ROUTED,
        /** Millpond without its guarantee. HikariCP has none to turn off. */
        ROUTED_WITHOUT_GUARANTEE
    }

    final DataSource source;
    private final Map<DatabaseEngine, FaultProxy> proxies = new LinkedHashMap<>();
    private final List<HikariDataSource> hikariPools = new ArrayList<>();

    Subject(Contender contender, Servers servers, Layout layout) {
        servers.all().forEach(server -> proxies.put(server, FaultProxy.to(server.port())));
        source = contender == Contender.MILLPOND ? millpond(servers, layout) : hikari(servers, layout);
    }

    private DataSource millpond(Servers servers, Layout layout) {
        MillpondDataSource pool = new MillpondDataSource();
        pool.setJdbcUrl(url(servers.primary()));
        pool.setUsername(Servers.USER);
        pool.setPassword(Contender.PASSWORD);
        if (layout != Layout.PRIMARY_ONLY) {
            pool.setReplicas(servers.standbys().stream().map(this::url).toList());
        }
        if (layout == Layout.ROUTED_WITHOUT_GUARANTEE) {
            pool.setReadYourWrites(false);
        }
        return pool;
    }

    private DataSource hikari(Servers servers, Layout layout) {
        if (layout == Layout.PRIMARY_ONLY) {
            return hikariPool(url(servers.primary()), false);
        }
        String hosts = servers.all().stream().map(this::address).collect(Collectors.joining(","));
        LazyConnectionDataSourceProxy router =
                new LazyConnectionDataSourceProxy(hikariPool(servers.vendor.writersUrl.formatted(hosts), false));
        router.setReadOnlyDataSource(hikariPool(servers.vendor.readersUrl.formatted(hosts), true));
        return router;
    }

    private DataSource hikariPool(String url, boolean readOnly) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setUsername(Servers.USER);
        pool.setPassword(Contender.PASSWORD);
        pool.setReadOnly(readOnly);
        hikariPools.add(pool);
        return pool;
    }

    private String url(DatabaseEngine server) {
        return server.jdbcUrl(linkTo(server).port());
    }

    private String address(DatabaseEngine server) {
        return server.host() + ":" + linkTo(server).port();
    }

    FaultProxy linkTo(DatabaseEngine server) {
        return Objects.requireNonNull(proxies.get(server));
    }

    int roundTrips() {
        return proxies.values().stream().mapToInt(FaultProxy::roundTrips).sum();
    }

    /** Takes a server out. HikariCP cannot, so its operator bars new connections, evicts all, and waits a second. */
    void drain(DatabaseEngine server) throws InterruptedException {
        if (source instanceof MillpondDataSource pool) {
            if (!pool.drain(address(server), Duration.ofSeconds(10))) {
                throw new IllegalStateException("The drain did not end");
            }
        } else {
            linkTo(server).refuse();
            hikariPools.forEach(pool -> pool.getHikariPoolMXBean().softEvictConnections());
            Thread.sleep(1000);
        }
    }

    void resume(DatabaseEngine server) {
        if (source instanceof MillpondDataSource pool) {
            pool.resume(address(server));
        } else {
            linkTo(server).restore();
            hikariPools.forEach(pool -> pool.getHikariPoolMXBean().softEvictConnections());
        }
    }

    @Override
    public void close() {
        // Frees the calls that a drill left stuck, which a pool would wait for.
        proxies.values().forEach(FaultProxy::restore);
        proxies.values().forEach(FaultProxy::cut);
        if (source instanceof MillpondDataSource pool) {
            pool.close();
        }
        hikariPools.forEach(HikariDataSource::close);
        proxies.values().forEach(FaultProxy::close);
    }
}
