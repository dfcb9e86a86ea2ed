package dev.millpond.spring.tenants;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.SessionStateProvider;
import java.util.Objects;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** An application whose tenants share a table under row-level security. Any borrow with no tenant fails. */
@SpringBootApplication
class Notebook {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    static <T> T as(String tenant, Supplier<T> work) {
        TENANT.set(tenant);
        try {
            return work.get();
        } finally {
            TENANT.remove();
        }
    }

    private static String currentTenant() {
        return Objects.requireNonNull(TENANT.get(), "no tenant");
    }

    @Bean
    SessionStateProvider tenant() {
        return () -> SessionState.none().withRole("tenant").withSetting("app.tenant", currentTenant());
    }

    @Bean(defaultCandidate = false)
    DataSource batch(MillpondDataSource pool) {
        return pool.workload("batch");
    }

    @Bean(defaultCandidate = false)
    JdbcTemplate batchJdbc(@Qualifier("batch") DataSource batch) {
        return new JdbcTemplate(batch);
    }

    @Bean(defaultCandidate = false)
    JdbcTransactionManager batchTransactions(@Qualifier("batch") DataSource batch) {
        return new JdbcTransactionManager(batch);
    }
}
