package dev.millpond.integration;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testkit.DatabaseEngine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Four processes that may open 80 connections share a server that admits 30. It prints what the server saw. */
class FleetTest {
    private static final List<String> USERS = List.of("a", "b", "c", "d");

    private final List<FleetMember> fleet = new ArrayList<>();

    @AfterEach
    void endTheFleet() {
        fleet.forEach(FleetMember::close);
    }

    @ParameterizedTest
    @EnumSource
    void connectionsFollowTheLoadAndNoRequestFails(Vendor vendor) throws Exception {
        try (DatabaseEngine server = vendor.launchWithLimit(30);
                Connection admin = server.connect()) {
            for (String user : USERS) {
                server.createLogin(user, PASSWORD);
                fleet.add(new FleetMember(server.jdbcUrl(), user, vendor.sleep(0.05)));
            }
            for (FleetMember member : fleet) {
                member.setClients(1);
            }

            for (int busy = 0; busy < fleet.size(); busy++) {
                if (busy > 0) {
                    fleet.get(busy - 1).setClients(1);
                }
                long start = System.nanoTime();
                fleet.get(busy).setClients(FleetMember.MAX + 4);
                // It can only get there if the process that was busy before gives connections up.
                int index = busy;
                List<Integer> counts =
                        eventually().until(() -> sessions(vendor, admin), now -> now.get(index) >= FleetMember.MAX);
                System.out.printf(
                        "%s: %s has its maximum after %.1f s; connections %s%n",
                        vendor, USERS.get(busy), (System.nanoTime() - start) / 1e9, counts);
            }

            for (FleetMember member : fleet) {
                FleetMember.Totals totals = member.setClients(0);
                System.out.println(vendor + ": " + totals);
                assertThat(totals.served()).isPositive();
                assertThat(totals.failed()).isZero();
            }
            assertThat(server.log())
                    .as("the limit was reached")
                    .containsPattern("Too many|too many|slots are reserved");
        }
    }

    private static List<Integer> sessions(Vendor vendor, Connection admin) throws SQLException {
        List<String> sessions = Requests.column(admin, vendor.usersQuery());
        return USERS.stream().map(user -> Collections.frequency(sessions, user)).toList();
    }
}
