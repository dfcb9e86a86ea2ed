package dev.millpond.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import org.junit.jupiter.api.Test;

class MillpondDataSourceTest {
    @Test
    void startsOnTheFirstBorrow() throws Exception {
        try (MillpondDataSource pool = new MillpondDataSource()) {
            pool.setJdbcUrl("jdbc:h2:mem:first");
            assertThat(pool.stats().size()).isZero();
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.isValid(1)).isTrue();
                assertThat(pool.stats().inUse()).isOne();
            }
        }
    }
}
