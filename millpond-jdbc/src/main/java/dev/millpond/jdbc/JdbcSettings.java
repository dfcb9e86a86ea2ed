package dev.millpond.jdbc;

import dev.millpond.config.Setting;
import dev.millpond.config.internal.Declarations;
import dev.millpond.jdbc.internal.fleet.Entry;
import dev.millpond.jdbc.internal.vendor.IsolationLevels;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The settings that a data source takes beside {@link dev.millpond.pool.PoolSettings}. Each is also a bean property. */
public final class JdbcSettings {
    private static final Declarations DECLARED = new Declarations();

    /** The URL that the driver gets. */
    public static final Setting<String> URL = DECLARED.add(Setting.url("url", "The URL that the driver gets."));

    /** The user of new connections. */
    public static final Setting<String> USERNAME =
            DECLARED.add(Setting.text("username", "The user of new connections."));

    /** That user's password. */
    public static final Setting<String> PASSWORD = DECLARED.add(Setting.secret("password", "That user's password."));

    /** The driver's class. */
    public static final Setting<String> DRIVER_CLASS_NAME =
            DECLARED.add(Setting.text("driverClassName", "The driver's class, if the URL does not find it."));

    /** A vendor's DataSource class. */
    public static final Setting<String> DATA_SOURCE_CLASS_NAME =
            DECLARED.add(Setting.text("dataSourceClassName", "A vendor's DataSource class, in place of the URL."));

    /** Properties of the driver or the vendor's DataSource. */
    public static final Setting<Map<String, String>> PROPERTIES =
            DECLARED.add(Setting.map("properties", "Properties of the driver, or of the vendor's DataSource."));

    /** The mode that each borrower starts with. */
    public static final Setting<Boolean> AUTO_COMMIT =
            DECLARED.add(Setting.flag("autoCommit", true, "The mode that each borrower starts with."));

    /** Whether borrowers start read-only. */
    public static final Setting<Boolean> READ_ONLY =
            DECLARED.add(Setting.flag("readOnly", false, "Whether each borrower starts read-only."));

    /** The isolation level that each borrower starts with. */
    public static final Setting<String> TRANSACTION_ISOLATION =
            DECLARED.add(Setting.text("transactionIsolation", "The isolation level that each borrower starts with.")
                    .allowing(
                            "a level such as TRANSACTION_READ_COMMITTED or serializable",
                            name -> IsolationLevels.find(name).isPresent()));

    /** The catalog that each borrower starts in. */
    public static final Setting<String> CATALOG =
            DECLARED.add(Setting.text("catalog", "The catalog that each borrower starts in."));

    /** The schema that each borrower starts in. */
    public static final Setting<String> SCHEMA =
            DECLARED.add(Setting.text("schema", "The schema that each borrower starts in."));

    /** SQL that prepares each new session. */
    public static final Setting<String> CONNECTION_INIT_SQL =
            DECLARED.add(Setting.text("connectionInitSql", "SQL that prepares each new session."));

    /** A query that replaces the driver's own check. */
    public static final Setting<String> CONNECTION_TEST_QUERY =
            DECLARED.add(Setting.text("connectionTestQuery", "A query that replaces the driver's own check."));

    // Settings that HikariCP lacks go from here on, which makes them keys of millpond.datasource in Spring Boot.

    /** When state that SQL changed is undone. */
    public static final Setting<SessionReset> SESSION_RESET = DECLARED.add(
            Setting.choice("sessionReset", SessionReset.WHEN_CHANGED, "When state that SQL changed is undone."));

    /** Whether a session is reset even where the pool would replace its connection to be safe. */
    public static final Setting<Boolean> RESET_IN_PLACE = DECLARED.add(Setting.flag(
            "resetInPlace",
            false,
            "Whether to reset a session even behind a pooler, or from a DataSource that the pool does not know."));

    /** Whether the pool watches sockets, to end calls whose session is gone. */
    public static final Setting<Boolean> FREE_STUCK_CALLS = DECLARED.add(Setting.flag(
            "freeStuckCalls", true, "Whether a call that waits for a session which is gone is made to fail."));

    /** The URLs of the other servers of a replicated database. */
    public static final Setting<List<String>> REPLICAS = DECLARED.add(
            Setting.list("replicas", "The URLs of the primary's replicas, which serve read-only connections."));

    /** How far a replica may fall behind and still serve. */
    public static final Setting<Duration> MAX_REPLICA_LAG = DECLARED.add(Setting.duration(
            "maxReplicaLag", Duration.ofSeconds(2), "How far a replica may fall behind and still serve."));

    /** Whether a thread reads only from replicas that have its writes. */
    public static final Setting<Boolean> READ_YOUR_WRITES = DECLARED.add(
            Setting.flag("readYourWrites", true, "Whether a thread reads only from replicas that have its writes."));

    /** The connections that all pools of this user share on one server; see {@link FleetStats}. */
    public static final Setting<Integer> FLEET_BUDGET = DECLARED.add(Setting.integer(
            "fleetBudget",
            0,
            0,
            Entry.MOST_BUDGET,
            "The connections that all pools of this user share on each server; 0 means no budget."));

    /** All of them, in the order of the reference page. */
    public static final List<Setting<?>> ALL = DECLARED.all();

    private JdbcSettings() {}
}
