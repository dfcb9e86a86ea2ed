package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.SessionReset;
import dev.millpond.jdbc.internal.vendor.IsolationLevels;
import dev.millpond.jdbc.internal.vendor.SessionControl;
import dev.millpond.jdbc.internal.vendor.SessionStart;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Puts a new connection into the state that each borrower starts with, and leaves no transaction open. */
final class SetUp {
    private SetUp() {}

    /** Sets a connection up; the init SQL is left out for one that has had it. */
    static Session run(SessionFactory pool, ConnectionSpec spec, Source source, Connection raw, boolean isNew)
            throws SQLException, InterruptedException {
        Settings settings = spec.settings();
        Database database = Database.of(raw, spec);
        if (settings.get(JdbcSettings.READ_ONLY) && !raw.isReadOnly()) {
            raw.setReadOnly(true);
        }
        Optional<Integer> isolation =
                settings.find(JdbcSettings.TRANSACTION_ISOLATION).flatMap(IsolationLevels::find);
        if (isolation.isPresent() && !hasIsolation(raw, isolation.get())) {
            raw.setTransactionIsolation(isolation.get());
        }
        if (settings.isSet(JdbcSettings.CATALOG)) {
            raw.setCatalog(settings.get(JdbcSettings.CATALOG));
        }
        if (settings.isSet(JdbcSettings.SCHEMA)) {
            raw.setSchema(settings.get(JdbcSettings.SCHEMA));
        }
        commit(raw);
        SessionReset mode = settings.get(JdbcSettings.SESSION_RESET);
        boolean vouchedFor = settings.get(JdbcSettings.RESET_IN_PLACE);
        SessionStart start = new SessionStart(
                spec.text(JdbcSettings.CONNECTION_INIT_SQL),
                isNew,
                mode != SessionReset.NEVER,
                vouchedFor || KnownSources.includes(source.dataSource()),
                vouchedFor,
                spec.splitsReadsFromWrites());
        SessionControl control = database.dialect().study(raw, start);
        Session session = new Session(pool, spec, raw, control, database);
        session.commitInitSql();
        if (!settings.get(JdbcSettings.READ_ONLY)) {
            session.stopgap = pool.failover().noteCreated(isWritable(control));
        }
        if (pool.membership != null) {
            session.server = pool.membership.study(raw);
            session.server.noteSpec(spec);
        }
        if (session.evidence().isFirstCheckDue()) {
            boolean unused = session.evidence().tryCheck();
        }
        // A mistake in the test query should show now, and not as connections that die whenever they rest.
        if (settings.isSet(JdbcSettings.CONNECTION_TEST_QUERY)) {
            session.isAlive();
        }
        commit(raw);
        if (raw.getAutoCommit() != settings.get(JdbcSettings.AUTO_COMMIT)) {
            raw.setAutoCommit(settings.get(JdbcSettings.AUTO_COMMIT));
        }
        return session;
    }

    /** Setting the level that it has would fail with some drivers, and send a needless SET through a proxy. */
    private static boolean hasIsolation(Connection raw, int level) {
        try {
            boolean has = raw.getTransactionIsolation() == level;
            commit(raw);
            return has;
        } catch (SQLException | RuntimeException unknown) {
            return false;
        }
    }

    private static void commit(Connection raw) throws SQLException {
        if (!raw.getAutoCommit()) {
            raw.commit();
        }
    }

    private static boolean isWritable(SessionControl control) {
        try {
            return control.wasWritable();
        } catch (SQLException | RuntimeException unknown) {
            return false; // Then the pool never asks again.
        }
    }
}
