package dev.millpond.integration;

import static dev.millpond.integration.Requests.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.LockModeType;
import jakarta.persistence.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.exception.ConstraintViolationException;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hibernate, Flyway and jOOQ at work through the pool. */
class ClientLibrariesTest extends OnEachServer {
    @Entity(name = "Account")
    static class Account {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        @Version
        int version;

        @Column(unique = true)
        String owner;

        long balance = 100;

        @Lob
        byte[] photo = {1, 2, 3};

        Account() {}

        Account(String owner) {
            this.owner = owner;
        }
    }

    @Test
    void hibernateMovesMoneyFromManyThreads() throws Exception {
        Configuration configuration = new Configuration()
                .addAnnotatedClass(Account.class)
                .setProperty("hibernate.hbm2ddl.auto", "create-only")
                .setProperty("hibernate.jdbc.batch_size", "10");
        configuration.getProperties().put("hibernate.connection.datasource", pool);
        try (SessionFactory sessions = configuration.buildSessionFactory()) {
            List<Account> accounts = List.of(new Account("payer"), new Account("payee"));
            sessions.inTransaction(session -> accounts.forEach(session::persist));
            assertThatThrownBy(() -> sessions.inTransaction(session -> {
                        session.persist(new Account("rolled back"));
                        session.persist(new Account("payer"));
                    }))
                    .isInstanceOf(ConstraintViolationException.class);

            AtomicInteger moved = new AtomicInteger();
            try (Load load = new Load(12, () -> {
                sessions.inTransaction(session -> {
                    session.find(Account.class, accounts.get(0).id, LockModeType.PESSIMISTIC_WRITE).balance--;
                    session.find(Account.class, accounts.get(1).id, LockModeType.PESSIMISTIC_WRITE).balance++;
                });
                moved.incrementAndGet();
            })) {
                load.awaitSuccesses(50);
            }

            List<Account> stored = sessions.fromTransaction(
                    session -> session.createSelectionQuery("from Account order by id", Account.class)
                            .getResultStream()
                            .toList());
            assertThat(stored).map(account -> account.balance).containsExactly(100L - moved.get(), 100L + moved.get());
            assertThat(stored.get(0).photo).containsExactly(1, 2, 3);
        }
        assertAllReturnedAndSound();
    }

    @Test
    void flywayMigratesAndLeavesNoTraceInTheSessions(@TempDir Path scripts) throws IOException, SQLException {
        String schemaQuery = vendor == Vendor.POSTGRES ? "SHOW search_path" : "SELECT database()";
        String schema = value(pool, schemaQuery);
        Files.writeString(scripts.resolve("V2__create.sql"), "CREATE TABLE colours (name varchar(20) PRIMARY KEY);");
        Files.writeString(scripts.resolve("V3__fill.sql"), "INSERT INTO colours VALUES ('red'), ('green');");
        Flyway flyway = Flyway.configure()
                .dataSource(pool)
                .locations("filesystem:" + scripts)
                .baselineOnMigrate(true)
                .load();
        assertThat(flyway.migrate().migrationsExecuted).isEqualTo(2);

        Path broken = scripts.resolve("V4__more.sql");
        Files.writeString(broken, "INSERT INTO colours VALUES ('blue');\nINSERT INTO colours VALUES ('red');");
        assertThatThrownBy(flyway::migrate).isInstanceOf(FlywayException.class);
        assertThat(server.query("SELECT count(*) FROM colours")).isEqualTo("2");

        Files.writeString(broken, "INSERT INTO colours VALUES ('blue');");
        flyway.repair();
        assertThat(flyway.migrate().migrationsExecuted).isOne();
        assertThat(server.query("SELECT count(*) FROM colours")).isEqualTo("3");

        assertThat(value(pool, schemaQuery)).isEqualTo(schema);
        assertAllReturnedAndSound();
    }

    @Test
    void jooqBatchesNestsTransactionsAndStreams() throws SQLException {
        DSLContext sql = DSL.using(pool, vendor == Vendor.POSTGRES ? SQLDialect.POSTGRES : SQLDialect.MARIADB);
        Table<?> entries = table("entries");
        Field<Long> id = field("id", Long.class);

        var batch = sql.batch(sql.insertInto(entries, id).values((Long) null));
        for (long value : LongStream.rangeClosed(1, 100).toArray()) {
            batch = batch.bind(value);
        }
        batch.execute();
        sql.transaction(outer -> {
            outer.dsl().deleteFrom(entries).where(id.gt(50L)).execute();
            assertThatThrownBy(() -> outer.dsl().transaction(inner -> {
                        inner.dsl().deleteFrom(entries).execute();
                        inner.dsl().execute("SELECT * FROM no_such_table");
                    }))
                    .isInstanceOf(DataAccessException.class);
        });
        long sum = sql.transactionResult(transaction -> {
            try (var rows = transaction.dsl().select(id).from(entries).fetchSize(7).stream()) {
                return rows.mapToLong(row -> row.value1()).sum();
            }
        });

        assertThat(sum).isEqualTo(50 * 51 / 2);
        assertThat(entries(server)).isEqualTo("50");
        assertThat(sql.meta().getTables("entries")).hasSize(1);
        assertAllReturnedAndSound();
    }

    private void assertAllReturnedAndSound() throws SQLException {
        assertThat(stats().inUse()).isZero();
        assertThat(stats().broken()).isZero();
        String openTransactions = vendor == Vendor.POSTGRES
                ? "SELECT count(*) FROM pg_stat_activity WHERE state LIKE 'idle in transaction%'"
                : "SELECT count(*) FROM information_schema.innodb_trx";
        assertThat(server.query(openTransactions)).isEqualTo("0");
    }
}
