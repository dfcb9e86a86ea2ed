package dev.millpond.integration;

import static dev.millpond.integration.Requests.PASSWORD;
import static dev.millpond.integration.Requests.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.integration.FleetMember.Status;
import dev.millpond.testkit.DatabaseEngine;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Busy processes that may each open 20 connections share one user's limit. {@code scripts/bench fleet} has the times. */
@ParameterizedClass
@EnumSource(Vendor.class)
class FleetTest {
    private static DatabaseEngine server;

    @Parameter
    Vendor vendor;

    private final List<FleetMember> started = new ArrayList<>();
    private String user;

    @BeforeParameterizedClassInvocation
    static void launch(Vendor vendor) {
        server = vendor.launch();
    }

    @AfterParameterizedClassInvocation
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @AfterEach
    void endTheFleet() {
        started.forEach(FleetMember::close);
    }

    private void createUser(String name, int limit) throws SQLException {
        user = name;
        server.createLogin(user, PASSWORD);
        server.execute("ALTER USER " + user
                + (vendor == Vendor.POSTGRES ? " CONNECTION LIMIT " : " WITH MAX_USER_CONNECTIONS ") + limit);
    }

    private FleetMember start(int budget) throws IOException {
        FleetMember member = new FleetMember(server.jdbcUrl(), user, budget, vendor.sleep(0.1));
        started.add(member);
        return member;
    }

    /** Waits until the members have these sizes, in any order, and the server counts this many sessions. */
    private void awaitSizes(List<FleetMember> members, int sessions, long... sizes) {
        eventually().pollInterval(Duration.ofMillis(100)).untilAsserted(() -> {
            List<Status> all = members.stream().map(FleetMember::status).toList();
            assertThat(all).allMatch(each -> each.members() == sizes.length && each.share() == each.size());
            assertThat(all.stream().mapToLong(Status::size).toArray()).containsExactlyInAnyOrder(sizes);
            assertThat(server.sessions(user)).isEqualTo(sessions);
        });
    }

    private static void assertNoneFailed(Status last) {
        assertThat(last.served()).isPositive();
        assertThat(last.failed()).isZero();
    }

    @Test
    void withNoSettingANewcomerIsServedAndTheConnectionsFollowTheLoad() throws Exception {
        createUser("unbudgeted", 16);
        FleetMember first = start(0);
        eventually().until(() -> first.status().size() == 16);

        FleetMember newcomer = start(0);
        eventually().until(() -> newcomer.status().served() > 0);
        assertNoneFailed(first.rest());
        eventually().until(() -> newcomer.status().size() >= 12);
        assertNoneFailed(newcomer.stop());
    }

    @Test
    void fourMembersShareEvenlyAndNoRequestFailsInARollingDeploy() throws Exception {
        createUser("deployed", 34);
        List<FleetMember> old = List.of(start(30), start(30), start(30), start(30));
        awaitSizes(old, 30, 7, 7, 6, 6);
        List<Status> settled = old.stream().map(FleetMember::status).toList();
        eventually().until(() -> old.get(0).status().served() > settled.get(0).served() + 100);
        assertThat(old.stream().map(each -> each.status().created()))
                .as("logins while nothing changes")
                .containsExactlyElementsOf(settled.stream().map(Status::created).toList());

        List<FleetMember> fresh = new ArrayList<>();
        for (FleetMember leaving : old) {
            FleetMember joining = start(30);
            fresh.add(joining);
            eventually().until(() -> joining.status().served() > 0);
            assertNoneFailed(leaving.stop());
        }
        awaitSizes(fresh, 30, 7, 7, 6, 6);
        for (FleetMember member : fresh) {
            assertNoneFailed(member.rest());
        }
    }

    @Test
    void aFrozenMemberARestartAndAKilledMemberAllEndInEvenShares() throws Exception {
        createUser("troubled", 22);
        FleetMember victim = start(18);
        List<FleetMember> others = List.of(start(18), start(18));
        awaitSizes(started, 18, 5, 5, 5);

        // The others stop counting it as a member, but still count its sessions.
        victim.signal("STOP");
        awaitSizes(others, 18, 5, 5);
        others.forEach(each -> assertNoneFailed(each.status()));

        server.restart();
        awaitSizes(others, 18, 8, 8);
        victim.signal("CONT");
        awaitSizes(started, 18, 5, 5, 5);

        victim.close();
        awaitSizes(others, 18, 8, 8);
    }
}
