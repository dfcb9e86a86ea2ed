package dev.millpond.tuxedo;

import static org.assertj.core.api.Assertions.assertThat;

import bea.jolt.StandInServer;
import dev.millpond.config.Settings;
import dev.millpond.testkit.PoolContract;
import dev.millpond.testkit.PoolUnderTest;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

class TuxedoContractTest extends PoolContract<TuxedoSession> {
    @AutoClose
    private final StandInServer server = new StandInServer();

    @Override
    protected PoolUnderTest<TuxedoSession> open(Settings settings) {
        return PoolUnderTest.of(
                TuxedoPoolBuilder.to(server.address()).pool().settings(settings).build());
    }

    @Override
    protected void use(TuxedoSession session) {
        assertThat(session.call("TOUPPER", Map.of("STRING", "pond")).get("STRING", String.class))
                .contains("POND");
    }

    @Override
    protected void killServer() {
        server.kill();
    }

    @Override
    protected void startServer() {
        server.restart();
    }
}
