package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.internal.cluster.Gtids.Gtid;
import dev.millpond.jdbc.internal.session.ServerSession;
import dev.millpond.jdbc.internal.session.ServerSession.Laxity;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What differs between the kinds of replication. None of this SQL needs a privilege. */
enum Replication {
    POSTGRES(5432) {
        private static final String IDENTITY =
                "pg_catalog.concat_ws('/', extract(epoch FROM pg_catalog.pg_postmaster_start_time()),"
                        + " pg_catalog.current_setting('port'))";

        /**
         * A promotion may come between two looks at the role, so there is one. The snapshot is the statement's, and so is older
         * than the positions.
         */
        private static final String REPORT = """
                WITH role AS (SELECT pg_catalog.pg_is_in_recovery() AS standby OFFSET 0)
                SELECT %s, system_identifier, standby,
                  CASE WHEN standby THEN GREATEST(
                    (SELECT timeline_id FROM pg_catalog.pg_control_checkpoint()),
                    (SELECT min_recovery_end_timeline FROM pg_catalog.pg_control_recovery()),
                    (SELECT received_tli FROM pg_catalog.pg_stat_wal_receiver)) END,
                  CASE WHEN NOT standby THEN pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_insert_lsn()) END,
                  CASE WHEN standby THEN pg_catalog.pg_last_wal_replay_lsn()
                    ELSE pg_catalog.pg_current_wal_insert_lsn() END - '0/0',
                  CASE WHEN standby THEN pg_catalog.pg_last_wal_receive_lsn()
                    ELSE pg_catalog.pg_current_wal_flush_lsn() END - '0/0',
                  wal_block_size, bytes_per_wal_segment, pg_catalog.current_database(),
                  CASE WHEN NOT standby THEN pg_catalog.txid_current_snapshot()::text END
                FROM role, pg_catalog.pg_control_system(), pg_catalog.pg_control_init()
                """.formatted(IDENTITY);

        @Override
        Report read(Connection connection) throws SQLException {
            try (Statement statement = connection.createStatement();
                    ResultSet row = firstRow(statement, REPORT)) {
                String identity = row.getString(1);
                String cluster = row.getString(2);
                String database = row.getString(10);
                if (row.getBoolean(3)) {
                    Lsn replayed = new Lsn(row.getLong(6));
                    Lsn received = new Lsn(Math.max(replayed.offset(), row.getLong(7)));
                    return new Report(
                            identity, database, Set.of(cluster), false, row.getLong(4), "", replayed, received, true);
                }
                long timeline = Long.parseLong(row.getString(5).substring(0, 8), 16);
                Lsn end = Lsn.ofInsert(row.getLong(6), row.getLong(8), row.getLong(9));
                // A flush of whole pages may end inside a record, which no standby can replay yet. That counts as
                // lag, since a commit may lie just before it.
                Lsn flushed = new Lsn(Math.min(row.getLong(7), end.offset()));
                return new Report(
                        identity,
                        database,
                        Set.of(cluster),
                        true,
                        timeline,
                        cluster + "/" + timeline,
                        end,
                        flushed,
                        true,
                        row.getString(11));
            }
        }

        @Override
        ServerSession study(Connection connection) throws SQLException {
            String setting = "default_transaction_read_only";
            return study(
                    connection,
                    "SELECT " + IDENTITY + ", pg_catalog.current_setting('" + setting + "')::boolean",
                    Laxity.IN_AUTOCOMMIT,
                    "SET " + setting + " = on",
                    "SET " + setting + " = off");
        }

        @Override
        Map<String, String> timeLimits(long millis) {
            String seconds = Long.toString(Math.min((millis + 999) / 1000, Integer.MAX_VALUE / 1000));
            return Map.of("connectTimeout", seconds, "socketTimeout", seconds);
        }
    },

    MARIADB(3306) {
        private static final String IDENTITY = "CAST(CONCAT_WS('/', @@global.server_id, @@hostname, @@port) AS BINARY)";
        private static final int UNKNOWN_VARIABLE = 1193;

        private static final String REPORT = "SELECT " + IDENTITY + ", @@global.server_id, @@global.gtid_domain_id,"
                + " @@read_only IN ('0', 'OFF'), @@log_bin, @@gtid_slave_pos, @@gtid_current_pos, @@gtid_binlog_state,"
                + " COALESCE(DATABASE(), '')";

        @Override
        Report read(Connection connection) throws SQLException {
            try (Statement statement = connection.createStatement();
                    ResultSet row = firstRow(statement, REPORT)) {
                return report(
                        row.getString(1),
                        row.getString(9),
                        row.getLong(2),
                        row.getLong(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        Gtid.parse(row.getString(6)),
                        Gtid.parse(row.getString(7)),
                        Gtid.parse(row.getString(8)));
            } catch (SQLException failure) {
                if (failure.getErrorCode() == UNKNOWN_VARIABLE) {
                    throw new SQLFeatureNotSupportedException(SUPPORTED + ", and this server is neither", "0A000");
                }
                throw failure;
            }
        }

        @Override
        ServerSession study(Connection connection) throws SQLException {
            // Connector/J tells the server itself.
            boolean isLax = !connection.getMetaData().getDriverName().startsWith("MySQL");
            return study(
                    connection,
                    "SELECT " + IDENTITY + ", @@tx_read_only",
                    isLax ? Laxity.ALWAYS : Laxity.NONE,
                    "SET SESSION TRANSACTION READ ONLY",
                    "SET SESSION TRANSACTION READ WRITE");
        }

        @Override
        Map<String, String> timeLimits(long millis) {
            String limit = Long.toString(Math.min(millis, Integer.MAX_VALUE));
            return Map.of("connectTimeout", limit, "socketTimeout", limit);
        }
    };

    static final String SUPPORTED = "replicas need PostgreSQL or MariaDB";

    final int defaultPort;

    Replication(int defaultPort) {
        this.defaultPort = defaultPort;
    }

    /** Asks a server for its report, in one round trip. */
    abstract Report read(Connection connection) throws SQLException;

    /** Asks a pool's new connection for its server's {@link Report#identity}, and whether it is read-only as it stands. */
    abstract ServerSession study(Connection connection) throws SQLException;

    /** Returns the driver's properties that limit the time of a login and of a query. */
    abstract Map<String, String> timeLimits(long millis);

    static ServerSession study(Connection connection, String query, Laxity laxity, String refuse, String allow)
            throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = firstRow(statement, query)) {
            return new ServerSession(row.getString(1), row.getBoolean(2) ? Laxity.NONE : laxity, refuse, allow);
        }
    }

    static ResultSet firstRow(Statement statement, String query) throws SQLException {
        ResultSet rows = statement.executeQuery(query);
        if (!rows.next()) {
            throw new SQLException("The server gave no row for a question about itself");
        }
        return rows;
    }

    /** Makes MariaDB's report. A transaction enters the binary log before readers see it, so a replica is not judged by that. */
    static Report report(
            String identity,
            String database,
            long server,
            long domain,
            boolean writable,
            boolean logs,
            List<Gtid> applied,
            List<Gtid> current,
            List<Gtid> logged) {
        List<Gtid> all = Stream.concat(logged.stream(), applied.stream()).toList();
        Set<String> lineage = all.stream().map(Gtid::source).collect(Collectors.toUnmodifiableSet());
        Gtids position = writable
                ? new Gtids(server, domain, heads(logged, applied, domain), all)
                : new Gtids(
                        server,
                        domain,
                        applied,
                        Stream.concat(applied.stream(), current.stream()).toList());
        return new Report(identity, database, lineage, writable, 0, identity, position, position, logs);
    }

    /** A primary that was just promoted may have logged nothing yet. Other domains that it does not log reach no replica. */
    private static List<Gtid> heads(List<Gtid> logged, List<Gtid> applied, long domain) {
        BinaryOperator<Gtid> later = BinaryOperator.maxBy(Comparator.comparingLong(Gtid::sequence));
        return List.copyOf(Stream.concat(logged.stream(), applied.stream().filter(gtid -> gtid.domain() == domain))
                .collect(Collectors.toMap(Gtid::domain, gtid -> gtid, later, TreeMap::new))
                .values());
    }
}
