package dev.millpond.jdbc.internal.kind;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.ServerStats;
import dev.millpond.jdbc.ServerStats.Role;
import dev.millpond.jdbc.internal.cluster.Router;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.jdbc.internal.session.SessionFactory;
import dev.millpond.jdbc.internal.session.Source;
import dev.millpond.kind.PoolKind;
import dev.millpond.kind.RunningPool;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.pool.PoolSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Makes a {@link MillpondDataSource} from a configuration file's settings. */
public final class JdbcKind implements PoolKind {
    /** For the service loader. */
    public JdbcKind() {}

    @Override
    public String type() {
        return "jdbc";
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(JdbcSettings.ALL.stream(), PoolSettings.ALL.stream())
                .toList();
    }

    @Override
    public void check(Settings settings, ClassLoader loader) {
        List<IllegalArgumentException> faults = new ArrayList<>();
        try {
            if (settings.isSet(JdbcSettings.URL) == settings.isSet(JdbcSettings.DATA_SOURCE_CLASS_NAME)) {
                throw new SettingsException(
                        "give either ", JdbcSettings.URL, " or ", JdbcSettings.DATA_SOURCE_CLASS_NAME);
            }
            Source.of(spec(settings), loader);
            if (Router.isNeededFor(spec(settings))) {
                Router.checkServers(spec(settings), loader);
            }
        } catch (SQLException e) {
            SettingsException noDriver = new SettingsException(JdbcSettings.URL, ": " + e.getMessage());
            noDriver.initCause(e);
            faults.add(noDriver);
        } catch (IllegalArgumentException e) {
            faults.add(e);
        }
        try {
            PoolSettings.check(settings);
        } catch (IllegalArgumentException e) {
            faults.add(e);
        }
        if (!faults.isEmpty()) {
            faults.stream().skip(1).forEach(faults.get(0)::addSuppressed);
            throw faults.get(0);
        }
    }

    private static ConnectionSpec spec(Settings settings) {
        return new ConnectionSpec(
                settings, new HashMap<>(settings.get(JdbcSettings.PROPERTIES)), null, null, null, null);
    }

    /** In a file, {@code min-idle} leaves {@code min-size} at its default, as it does for every kind. */
    private static Settings withMinimum(Settings settings) {
        return settings.with(PoolSettings.MIN_SIZE, settings.get(PoolSettings.MIN_SIZE));
    }

    @Override
    public RunningPool start(String name, Settings settings, ClassLoader loader) {
        MillpondDataSource dataSource = new MillpondDataSource(new Properties()); // No system property adds to a file.
        dataSource.setPoolName(name);
        dataSource.setSettings(withMinimum(settings));
        try {
            dataSource.start();
        } catch (SQLException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        return new Running(dataSource);
    }

    @Override
    public void probe(Settings settings, ClassLoader loader) throws SQLException, InterruptedException {
        List<ServerStats> servers = topology(settings);
        if (servers.isEmpty()) {
            probeServer(settings);
            return;
        }
        List<String> faults = new ArrayList<>();
        if (servers.stream().noneMatch(server -> server.role() == Role.PRIMARY)) {
            faults.add("no server takes writes");
        }
        servers.forEach(server -> server.reason().ifPresent(reason -> faults.add(server.name() + ": " + reason)));
        if (!faults.isEmpty()) {
            throw new SQLException(String.join("; ", faults));
        }
        // The servers have been asked on bare connections, which show no mistake in a session's set-up.
        probeServer(settings);
        for (String replica : settings.get(JdbcSettings.REPLICAS)) {
            probeServer(settings.with(JdbcSettings.URL, replica.strip()));
        }
    }

    /**
     * Asks each server of a pool with replicas until its state is known, and returns nothing for any other pool. It may block
     * as {@link #probe} may.
     */
    public List<ServerStats> topology(Settings settings) throws SQLException, InterruptedException {
        ConnectionSpec spec = spec(settings);
        return Router.isNeededFor(spec) ? Router.survey(spec) : List.of();
    }

    private static void probeServer(Settings settings) throws SQLException, InterruptedException {
        try (SessionFactory factory = new SessionFactory("check", spec(settings), MonotonicClock.SYSTEM)) {
            Session session = factory.create();
            try {
                if (!factory.validate(session)) {
                    throw new SQLException("A connection was opened, but failed its check");
                }
            } finally {
                factory.destroy(session);
            }
        }
    }

    private record Running(MillpondDataSource pool) implements RunningPool {
        @Override
        public Optional<Settings> settings() {
            return Optional.of(pool.getSettings());
        }

        @Override
        public DataSource workload(String name) {
            return pool.workload(name);
        }

        @Override
        public void reconfigure(Settings settings) {
            pool.reconfigure(withMinimum(settings));
        }

        @Override
        public boolean repair(Object borrowed, Throwable cause) {
            return borrowed instanceof Connection connection && pool.repair(connection, cause);
        }

        @Override
        public void close() {
            pool.close();
        }
    }
}
