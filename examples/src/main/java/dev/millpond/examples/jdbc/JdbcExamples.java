package dev.millpond.examples.jdbc;

import dev.millpond.jdbc.MillpondDataSource;
import java.io.IOException;
import java.io.Reader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;

/** Querying through a data source, and building one from HikariCP's properties. */
final class JdbcExamples {
    private JdbcExamples() {}

    static int answer(String url, String password) throws SQLException {
        try (MillpondDataSource dataSource = new MillpondDataSource()) {
            dataSource.setJdbcUrl(url);
            dataSource.setUsername("shop");
            dataSource.setPassword(password);
            dataSource.setMaximumPoolSize(20);

            try (Connection connection = dataSource.getConnection();
                    PreparedStatement query = connection.prepareStatement("SELECT 42");
                    ResultSet rows = query.executeQuery()) {
                rows.next();
                return rows.getInt(1);
            }
        }
    }

    static MillpondDataSource migrate(Reader hikariProperties) throws IOException {
        Properties properties = new Properties();
        properties.load(hikariProperties);
        MillpondDataSource dataSource = new MillpondDataSource(properties);
        return dataSource;
    }
}
