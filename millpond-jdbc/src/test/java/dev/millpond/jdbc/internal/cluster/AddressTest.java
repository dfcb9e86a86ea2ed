package dev.millpond.jdbc.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AddressTest {
    @Test
    void serversBehindOnePortAreNamedWithTheirDatabases() {
        Settings settings = Settings.defaults()
                .with(JdbcSettings.URL, "jdbc:postgresql://proxy:6432/shop?password=hidden")
                .with(
                        JdbcSettings.REPLICAS,
                        List.of("jdbc:postgresql://proxy:6432/shop_ro;password=hidden", "jdbc:postgresql://db3/shop"));
        assertThat(Address.allOf(new ConnectionSpec(settings, Map.of(), null, null, null, null)))
                .extracting(Address::name)
                .containsExactly("proxy:6432/shop", "proxy:6432/shop_ro", "db3:5432");
    }
}
