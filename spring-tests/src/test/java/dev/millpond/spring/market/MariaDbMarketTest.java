package dev.millpond.spring.market;

import dev.millpond.testkit.MariaDbServer;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeAll;

class MariaDbMarketTest extends MarketContract {
    @BeforeAll
    void launch() throws SQLException {
        start(
                MariaDbServer.launchPrimary(),
                "--market.where=SELECT @@port",
                "--spring.flyway.enabled=false",
                "--spring.jpa.hibernate.ddl-auto=update");
    }
}
