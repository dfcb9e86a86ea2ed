package dev.millpond.benchmarks.cluster;

import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;

/** What differs between the servers: some SQL, and the multi-host URLs that HikariCP's two pools use. */
enum Vendor {
    POSTGRESQL(
            "PostgreSQL",
            "inet_server_port()",
            "SELECT pg_sleep(?)",
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
            "jdbc:postgresql://%s/postgres?connectTimeout=2&socketTimeout=30&targetServerType=primary",
            "jdbc:postgresql://%s/postgres?connectTimeout=2&socketTimeout=30&targetServerType=preferSecondary"
                    + "&loadBalanceHosts=true"),
    /** Its driver does not ask a server's role, so the drills promote the standby that is next in the URL. */
    MARIADB(
            "MariaDB",
            "@@port",
            "SELECT sleep(?)",
            "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'",
            "jdbc:mariadb:sequential://%s/test?connectTimeout=2000&socketTimeout=30000",
            "jdbc:mariadb:replication://%s/test?connectTimeout=2000&socketTimeout=30000");

    final String title;

    /** An expression for the port of the server that evaluates it. */
    final String port;

    final String sleep;
    final String countSleepers;
    final String writersUrl;
    final String readersUrl;

    Vendor(String title, String port, String sleep, String countSleepers, String writersUrl, String readersUrl) {
        this.title = title;
        this.port = port;
        this.sleep = sleep;
        this.countSleepers = countSleepers;
        this.writersUrl = writersUrl;
        this.readersUrl = readersUrl;
    }

    DatabaseEngine launchPrimary() {
        return this == POSTGRESQL ? PostgresServer.launchPrimary() : MariaDbServer.launchPrimary();
    }
}
