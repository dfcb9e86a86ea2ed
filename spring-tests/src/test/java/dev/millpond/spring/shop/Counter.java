package dev.millpond.spring.shop;

import dev.millpond.manager.PoolManager;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Counter {
    /** A slow sale stays in its transaction until it gets a permit. */
    final Semaphore payments = new Semaphore(0);

    private final Till till;
    private final JdbcTemplate reports;

    Counter(Till till, PoolManager pools) {
        this.till = till;
        this.reports = new JdbcTemplate(pools.dataSource("reports"));
    }

    @PostMapping("/sales/{item}")
    void sell(@PathVariable String item) {
        till.sell(item, () -> {});
    }

    @PostMapping("/slow-sales/{item}")
    void sellSlowly(@PathVariable String item) {
        till.sell(item, payments::acquireUninterruptibly);
    }

    @PostMapping("/declined-sales/{item}")
    void decline(@PathVariable String item) {
        till.sell(item, () -> {
            throw new IllegalStateException("declined");
        });
    }

    @GetMapping("/sales/{item}")
    Callable<String> count(@PathVariable String item) {
        return () -> reports.queryForObject("select count(*) from purchase where item = ?", Long.class, item) + " on "
                + Thread.currentThread().getName();
    }
}
