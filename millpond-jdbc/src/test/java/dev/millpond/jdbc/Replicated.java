package dev.millpond.jdbc;

import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A primary with two standbys, an ordinary user, and a table {@code item}. */
record Replicated(DatabaseEngine primary, DatabaseEngine first, DatabaseEngine second) implements AutoCloseable {
    static final String USER = "shopper";
    static final String PASSWORD = "s3cret-of-the-shop";

    private static final Map<Db, Replicated> SHARED = new EnumMap<>(Db.class);

    /** Returns the one that tests share, which they must leave whole. It ends with the JVM. */
    static synchronized Replicated shared(Db db) throws SQLException {
        Db kind = db == Db.POSTGRES ? db : Db.MARIADB;
        if (!SHARED.containsKey(kind)) {
            SHARED.put(kind, launch(kind));
        }
        return SHARED.get(kind);
    }

    static Replicated launch(Db db) throws SQLException {
        DatabaseEngine primary = db == Db.POSTGRES
                ? PostgresServer.launchPrimary("autovacuum=off", "wal_writer_delay=10s")
                : MariaDbServer.launchPrimary();
        primary.execute("CREATE TABLE item (id bigint PRIMARY KEY)");
        primary.createLogin(USER, PASSWORD);
        return new Replicated(primary, primary.launchStandby(), primary.launchStandby());
    }

    List<DatabaseEngine> standbys() {
        return List.of(first, second);
    }

    @Override
    public void close() {
        List.of(first, second, primary).forEach(DatabaseEngine::close);
    }
}
