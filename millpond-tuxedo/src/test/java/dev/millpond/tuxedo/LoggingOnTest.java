package dev.millpond.tuxedo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import bea.jolt.JoltException;
import bea.jolt.StandInServer;
import dev.millpond.manager.PoolManager;
import dev.millpond.pool.Lease;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LoggingOnTest {
    @AutoClose
    private final StandInServer first = new StandInServer();

    @AutoClose
    private final StandInServer second = new StandInServer();

    private final RemoteFactory<TuxedoSession> factory = TuxedoPoolBuilder.to(first.address(), second.address())
            .username("shop")
            .role("teller")
            .password("hunter2")
            .applicationPassword("swordfish")
            .factory();

    @Test
    void takesTheAddressesInTurnAndSkipsOneThatIsDown() throws Exception {
        factory.destroy(factory.create());
        factory.destroy(factory.create());
        first.kill();
        factory.destroy(factory.create());

        assertThat(first.requests).containsExactly("LOGON shop teller hunter2 swordfish");
        assertThat(second.requests).hasSize(2);
    }

    @Test
    void namesEveryAddressWhenAllAreDown() {
        first.kill();
        second.kill();
        Throwable failure = catchThrowable(factory::create);

        assertThat(failure).hasMessageContainingAll(first.address(), second.address());
        assertThat(factory.refusal(failure)).isEqualTo(Refusal.UNREACHABLE);
    }

    @Test
    void triesAWrongLoginOnceAndHidesThePasswords() {
        first.errors.put("LOGON", JoltException.TPEPERM);
        Throwable failure = catchThrowable(factory::create);

        assertThat(failure).hasMessageContaining("LOGON shop teller **** ****").hasNoCause();
        assertThat(factory.refusal(failure)).isEqualTo(Refusal.CREDENTIALS);
        assertThat(second.requests).isEmpty();
    }

    @Test
    void takesFullServersAsBackPressure() {
        first.errors.put("LOGON", JoltException.TPELIMIT);
        second.errors.put("LOGON", JoltException.TPELIMIT);

        assertThat(factory.refusal(catchThrowable(factory::create))).isEqualTo(Refusal.BUSY);
    }

    @Test
    void withoutAPingALostConnectionCondemnsTheOlderSessionsOfItsListener() throws Exception {
        List<TuxedoSession> sessions = List.of(factory.create(), factory.create(), factory.create());
        first.kill();
        first.restart();
        assertThatThrownBy(() -> factory.handle(sessions.get(0)).call("TOUPPER", Map.of()))
                .hasMessageContaining("TPEJOLT");

        assertThat(factory.validate(sessions.get(1))).isTrue();
        assertThat(factory.validate(sessions.get(2))).isFalse();
    }

    @Test
    void aPingFindsADeadSessionBeforeAnyBorrowerDoes() throws Exception {
        RemoteFactory<TuxedoSession> pinging =
                TuxedoPoolBuilder.to(first.address()).pingService("TOUPPER").factory();
        TuxedoSession session = pinging.create();
        assertThat(pinging.validate(session)).isTrue();
        first.kill();

        assertThatThrownBy(() -> pinging.validate(session)).hasMessageContaining("TPEJOLT");
    }

    @Test
    void roundsATimeoutUpRatherThanDownToNone() {
        assertThat(TuxedoSettings.seconds(Duration.ofMillis(1))).isEqualTo(1);
        assertThat(TuxedoSettings.seconds(Duration.ofSeconds(2))).isEqualTo(2);
        assertThat(TuxedoSettings.seconds(Duration.ofSeconds(Long.MAX_VALUE))).isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void saysWhatIsMissingOrWrong() {
        assertThatThrownBy(
                        TuxedoPoolBuilder.to(first.address()).classLoader(ClassLoader.getPlatformClassLoader())::pool)
                .hasMessageContaining("add jolt.jar");
        assertThatThrownBy(() -> TuxedoPoolBuilder.to("localhost")).hasMessageContaining("//host:port");
        assertThatThrownBy(TuxedoPoolBuilder::to).hasMessageContaining("one or more");
    }

    @Test
    void aFileDeclaresAPool() throws Exception {
        Map<String, ?> bank =
                Map.of("type", "tuxedo", "addresses", List.of(first.address().substring(2)), "password", "007");
        try (PoolManager pools = PoolManager.load(Map.of("bank", bank));
                Lease<TuxedoSession> lease = pools.acquire("bank", TuxedoSession.class)) {
            lease.get().call("STORE", Map.of("STRING", "x"));
        }
        assertThat(first.requests).contains("LOGON null null 007 null", "STORE ALONE x");
    }
}
