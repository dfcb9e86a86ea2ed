package dev.millpond.tuxedo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Needs an installation that offers the sample service TOUPPER through Jolt; docs/tuxedo.md has the command. */
@Tag("opt-in")
class RealTuxedoTest {
    private static String required(String variable) {
        return Objects.requireNonNull(System.getenv(variable), "Set " + variable);
    }

    private static Optional<String> optional(String variable) {
        return Optional.ofNullable(System.getenv(variable));
    }

    private static void callToUpper(TuxedoSession session) {
        assertThat(session.call("TOUPPER", Map.of("STRING", "pond")).get("STRING", String.class))
                .contains("POND");
    }

    @Test
    void callsAndTransactsOnOneSession() throws Exception {
        URL[] jar = {Path.of(required("TUXEDO_JOLT_JAR")).toUri().toURL()};
        // Not a child of the tests' loader, which has the stand-ins.
        try (URLClassLoader jolt = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
            TuxedoPoolBuilder sessions =
                    TuxedoPoolBuilder.to(required("TUXEDO_ADDRESS")).classLoader(jolt);
            optional("TUXEDO_USERNAME").ifPresent(sessions::username);
            optional("TUXEDO_ROLE").ifPresent(sessions::role);
            optional("TUXEDO_PASSWORD").ifPresent(sessions::password);
            optional("TUXEDO_APPLICATION_PASSWORD").ifPresent(sessions::applicationPassword);
            try (Pool<TuxedoSession> pool = sessions.pool().maxSize(1).build()) {
                try (Lease<TuxedoSession> lease = pool.acquire()) {
                    callToUpper(lease.get());
                    assertThatThrownBy(() -> lease.get().call("MILLPOND_NONE", Map.of()))
                            .hasMessageContaining("TPENOENT");
                    lease.get().begin(Duration.ofSeconds(30));
                    callToUpper(lease.get());
                }
                try (Lease<TuxedoSession> lease = pool.acquire()) {
                    lease.get().begin(Duration.ofSeconds(30));
                    callToUpper(lease.get());
                    lease.get().commit();
                }
                assertThat(pool.stats().broken()).isZero();
            }
        }
    }
}
