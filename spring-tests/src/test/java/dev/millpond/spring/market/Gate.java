package dev.millpond.spring.market;

import dev.millpond.jdbc.MillpondDataSource;
import org.hibernate.Hibernate;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Gate {
    private final Stalls stalls;
    private final Clerk clerk;
    private final JdbcTemplate batch;
    private final TransactionTemplate batchRead;

    /** Asks which server this is, and on PostgreSQL which tenant. */
    private final String where;

    Gate(Stalls stalls, Clerk clerk, MillpondDataSource pool, @Value("${market.where}") String where) {
        this.stalls = stalls;
        this.clerk = clerk;
        this.where = where;
        this.batch = new JdbcTemplate(pool.workload("batch"));
        this.batchRead = new TransactionTemplate(new JdbcTransactionManager(batch.getDataSource()));
        batchRead.setReadOnly(true);
    }

    @PostMapping("/stalls/{name}")
    void open(@PathVariable String name) {
        stalls.save(new Stall(name));
    }

    @GetMapping("/stalls/{name}")
    boolean exists(@PathVariable String name) {
        return stalls.existsById(name);
    }

    @PostMapping("/tours/{name}")
    String readWriteAndLoad(@PathVariable String name) {
        String read = clerk.read(where);
        Stall stall = stalls.findById("first").orElseThrow();
        String written = clerk.write(where);
        stalls.save(new Stall(name));
        return read + " " + written + " " + Hibernate.isInitialized(stall.goods) + " " + String.join(",", stall.goods);
    }

    @GetMapping("/batch")
    String readForBatch() {
        return batchRead.execute(status -> batch.queryForObject(where, String.class));
    }
}
