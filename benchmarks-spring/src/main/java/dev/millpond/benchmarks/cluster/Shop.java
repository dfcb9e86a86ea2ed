package dev.millpond.benchmarks.cluster;

import java.util.Objects;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The application: each method is one transaction of Spring's manager. */
final class Shop {
    /** What a transaction found, and the port of the server that ran it. */
    record Answer(long value, int port) {}

    private final Vendor vendor;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate writing;
    private final TransactionTemplate reading;

    Shop(Vendor vendor, DataSource source) {
        this.vendor = vendor;
        jdbc = new JdbcTemplate(source);
        JdbcTransactionManager manager = new JdbcTransactionManager(source);
        writing = new TransactionTemplate(manager);
        reading = new TransactionTemplate(manager);
        reading.setReadOnly(true);
    }

    /** Adds an entry that holds the time, by System.nanoTime, and answers with that. */
    Answer write() {
        return ask(writing, "INSERT INTO entries VALUES (?) RETURNING written, " + vendor.port, System.nanoTime());
    }

    Answer readNewest() {
        return ask(reading, "SELECT max(written), " + vendor.port + " FROM entries");
    }

    Answer count(long entry) {
        return ask(reading, "SELECT count(*), " + vendor.port + " FROM entries WHERE written = ?", entry);
    }

    void readFor(double seconds) {
        reading.executeWithoutResult(status -> jdbc.queryForList(vendor.sleep, seconds));
    }

    void writeFor(double seconds) {
        writing.executeWithoutResult(status -> jdbc.queryForList(vendor.sleep, seconds));
    }

    private Answer ask(TransactionTemplate transaction, String sql, Object... arguments) {
        return Objects.requireNonNull(transaction.execute(status ->
                jdbc.queryForObject(sql, (row, number) -> new Answer(row.getLong(1), row.getInt(2)), arguments)));
    }
}
