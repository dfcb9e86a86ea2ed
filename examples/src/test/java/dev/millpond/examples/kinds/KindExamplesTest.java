package dev.millpond.examples.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import bea.jolt.StandInServer;
import dev.millpond.testkit.OmniNames;
import dev.millpond.testkit.RedisServer;
import org.junit.jupiter.api.Test;

class KindExamplesTest {
    @Test
    void socket() throws Exception {
        try (RedisServer redis = RedisServer.launch()) {
            assertThat(SocketExample.countKeys(redis.host(), redis.port())).isEqualTo(":0");
        }
    }

    @Test
    void corba() throws Exception {
        try (OmniNames names = OmniNames.launch()) {
            assertThat(CorbaExample.split(names.corbaloc(), "shop/orders"))
                    .extracting(part -> part.id)
                    .containsExactly("shop", "orders");
        }
    }

    @Test
    void tuxedo() throws Exception {
        try (StandInServer server = new StandInServer()) {
            assertThat(TuxedoExample.toUpper(server.address(), "pond")).isEqualTo("POND");
            assertThat(server.requests).containsSubsequence("BEGIN 30", "TOUPPER TRANSACTION pond", "COMMIT");
        }
    }
}
