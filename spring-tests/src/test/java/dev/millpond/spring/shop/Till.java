package dev.millpond.spring.shop;

import jakarta.annotation.PreDestroy;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Till {
    private final Purchases purchases;

    Till(Purchases purchases) {
        this.purchases = purchases;
    }

    @Transactional
    public void sell(String item, Runnable beforeCommit) {
        purchases.saveAndFlush(new Purchase(item));
        beforeCommit.run();
    }

    @Async
    public CompletableFuture<String> sellLater(String item, Runnable first) {
        first.run();
        purchases.save(new Purchase(item));
        return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }

    @PreDestroy
    void cashUp() {
        purchases.save(new Purchase("cashed up"));
    }
}
