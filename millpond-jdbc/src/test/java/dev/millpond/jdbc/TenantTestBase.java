package dev.millpond.jdbc;

import static dev.millpond.jdbc.SessionState.none;
import static dev.millpond.jdbc.Sql.query;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Two tenants, each with a schema or database that only its own role may use. The pool's user has been granted both roles, and
 * has none of their rights until it takes one. The schemas {@code lobby} and {@link #ODD} are open to all.
 */
abstract class TenantTestBase extends CountedPoolTestBase {
    static final String ODD = "o'd\"d`, {x}?;";

    static final SessionState ACME = none().withSchema("acme")
            .withRole("acme_role")
            .withSetting("app.tenant", "1")
            .withSetting("app.plan", "gold");
    static final SessionState BOLT =
            none().withSchema("bolt").withRole("bolt_role").withSetting("app.tenant", "2");
    static final SessionState LOBBY = none().withSchema("lobby");

    private static boolean made;

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(
            value = Db.class,
            names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    @interface OnServers {}

    @BeforeAll
    static void makeTenants() throws SQLException {
        if (made) {
            return;
        }
        made = true;
        String odd = '"' + ODD.replace("\"", "\"\"") + '"';
        Db.postgres().createLogin("landlord", "secret-1");
        Db.postgres()
                .execute(
                        "ALTER ROLE landlord NOINHERIT",
                        "CREATE SCHEMA lobby",
                        "CREATE SCHEMA " + odd,
                        "GRANT USAGE ON SCHEMA lobby, " + odd + " TO PUBLIC",
                        "CREATE ROLE " + odd + " ROLE landlord",
                        "CREATE TABLE landlords_own (id int)",
                        "GRANT ALL ON landlords_own TO landlord");
        odd = '`' + ODD.replace("`", "``") + '`';
        Db.mariadb().createLogin("landlord", "secret-1");
        Db.mariadb()
                .execute(
                        "CREATE DATABASE lobby",
                        "CREATE DATABASE " + odd,
                        "GRANT ALL ON lobby.* TO landlord",
                        "GRANT ALL ON " + odd + ".* TO landlord",
                        "CREATE ROLE " + odd,
                        "GRANT " + odd + " TO landlord",
                        "CREATE TABLE landlords_own (id int)");
        for (String name : List.of("acme", "bolt")) {
            String table = "CREATE TABLE " + name + ".things AS SELECT '" + name + "' AS owner"
                    + (name.equals("bolt") ? ", 7 AS more" : "");
            String role = name + "_role";
            Db.postgres()
                    .execute(
                            "CREATE ROLE " + role + " ROLE landlord",
                            "CREATE SCHEMA " + name + " AUTHORIZATION " + role,
                            table,
                            "ALTER TABLE " + name + ".things OWNER TO " + role);
            Db.mariadb()
                    .execute(
                            "CREATE DATABASE " + name,
                            table,
                            "CREATE ROLE " + role,
                            "GRANT ALL ON " + name + ".* TO " + role,
                            "GRANT " + role + " TO landlord");
        }
    }

    /** Returns a pool whose round trips are counted, and whose clock stands still. */
    final MillpondDataSource landlord(Db db, String options) {
        MillpondDataSource pool = countedPool(db, db.url() + options);
        pool.setCredentials(Credentials.of("landlord", "secret-1"));
        return pool;
    }

    final MillpondDataSource landlord(Db db) {
        return landlord(db, "");
    }

    static String withNoState(Db db) {
        return db == Db.POSTGRES ? "public|||" : "test|||";
    }

    /** Returns the schema, the role and two settings, as the server has them. */
    static String session(Db db, Connection connection) throws SQLException {
        return query(
                connection,
                db == Db.POSTGRES
                        ? "SELECT concat(current_schema(), '|', NULLIF(current_user, 'landlord'), '|',"
                                + " current_setting('app.tenant', true), '|', current_setting('app.plan', true))"
                        : "SELECT CONCAT(DATABASE(), '|', COALESCE(CURRENT_ROLE(), ''), '|',"
                                + " COALESCE(@app.tenant, ''), '|', COALESCE(@app.plan, ''))");
    }

    static String session(Db db, MillpondDataSource pool, SessionState state) throws SQLException {
        try (Connection connection = pool.getConnection(state)) {
            return session(db, connection);
        }
    }

    static String ask(MillpondDataSource pool, SessionState state, String sql) throws SQLException {
        try (Connection connection = pool.getConnection(state)) {
            return query(connection, sql);
        }
    }

    static void run(MillpondDataSource pool, SessionState state, String... statements) throws SQLException {
        try (Connection connection = pool.getConnection(state)) {
            Sql.execute(connection, statements);
        }
    }

    static void kill(Db db, String id) throws SQLException {
        db.server().execute(db == Db.POSTGRES ? "SELECT pg_terminate_backend(" + id + ", 60000)" : "KILL " + id);
    }
}
