package dev.millpond.integration;

import dev.millpond.testkit.DatabaseEngine;
import dev.millpond.testkit.MariaDbServer;
import dev.millpond.testkit.PostgresServer;

/** How the two servers differ, as far as these tests care. */
enum Vendor {
    POSTGRES("SELECT pg_backend_pid()", "pg_sleep", "?sslmode=disable"),
    MARIADB("SELECT connection_id()", "sleep", "?connectTimeout=0");

    final String sessionQuery;

    /** URL parameters that keep the driver from giving up on a handshake by itself. */
    final String endlessHandshake;

    private final String sleepFunction;

    Vendor(String sessionQuery, String sleepFunction, String endlessHandshake) {
        this.sessionQuery = sessionQuery;
        this.sleepFunction = sleepFunction;
        this.endlessHandshake = endlessHandshake;
    }

    DatabaseEngine launch(String... settings) {
        return this == POSTGRES ? PostgresServer.launch(settings) : MariaDbServer.launch(settings);
    }

    String sleep(double seconds) {
        return "SELECT " + sleepFunction + "(" + seconds + ")";
    }

    String changePassword(String user, String password) {
        return "ALTER USER " + user + (this == POSTGRES ? " PASSWORD '" : " IDENTIFIED BY '") + password + "'";
    }
}
