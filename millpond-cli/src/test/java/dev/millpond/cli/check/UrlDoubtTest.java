package dev.millpond.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.JdbcSettings;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlDoubtTest {
    private final ClassLoader loader = getClass().getClassLoader();

    private static Settings url(String url) {
        return Settings.defaults().with(JdbcSettings.URL, url);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgres://db/shop?password=hunter2 | true  | did you mean "postgresql"?
            jdbc:maraidb://db/shop                   | true  | did you mean "mariadb"?
            jdbc:PostgreSQL://db/shop                | true  | did you mean "postgresql"?
            jdbc:postgresql://db:99999/shop          | false | does not accept the rest
            jdbc:oracle:thin:shop/hunter2@db         | false | not checked
            jdbc:mysql+srv://db/shop                 | false | not checked
            jdbc:postgresql_postGIS://db/shop        | false | not checked
            jdbc:db2://db/shop                       | false | not checked
            jdbc:p6spy:postgresql://db/shop          | false | not checked
            """)
    void tellsASlipFromAMissingDriver(String url, boolean isMistake, String message) throws SQLException {
        UrlDoubt doubt = UrlDoubt.of(url(url), loader).orElseThrow();

        assertThat(doubt.isMistake()).isEqualTo(isMistake);
        assertThat(doubt.message()).contains(message).doesNotContain("hunter2");
    }

    @Test
    void aDriverThatIsHereOrIsNamedLeavesNoDoubt() throws SQLException {
        Settings named = url("jdbc:postgres://db/shop").with(JdbcSettings.DRIVER_CLASS_NAME, "com.example.Driver");

        assertThat(UrlDoubt.of(url("jdbc:postgresql://db/shop"), loader)).isEmpty();
        assertThat(UrlDoubt.of(named, loader)).isEmpty();
    }
}
