package dev.millpond.examples.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.MillpondDataSource;
import java.io.StringReader;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

class JdbcExamplesTest {
    @Test
    void queries() throws Exception {
        assertThat(JdbcExamples.answer("jdbc:h2:mem:answer", "secret")).isEqualTo(42);
    }

    @Test
    void takesHikarisProperties() throws Exception {
        StringReader file = new StringReader("jdbcUrl=jdbc:h2:mem:migrated\nautoCommit=false");
        try (MillpondDataSource dataSource = JdbcExamples.migrate(file);
                Connection connection = dataSource.getConnection()) {
            assertThat(connection.getAutoCommit()).isFalse();
        }
    }
}
