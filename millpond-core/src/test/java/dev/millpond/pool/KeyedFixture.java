package dev.millpond.pool;

import dev.millpond.config.Settings;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.internal.Invariants;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;

/** A keyed pool of widgets. Keys that begin with "down" refuse until they are mended, and those with "hung" hang. */
abstract class KeyedFixture extends PoolFixture {
    final AtomicInteger badAttempts = new AtomicInteger();
    final AtomicInteger factoriesMade = new AtomicInteger();
    volatile boolean mended;
    KeyedPool<String, Widget> keyed;

    @AfterEach
    void closeKeyed() {
        hang.release();
        if (keyed != null) {
            try {
                Invariants.check(keyed);
            } finally {
                keyed.close();
            }
            Invariants.check(keyed);
        }
    }

    KeyedPoolBuilder<String, Widget> keyed(int perKey, int total) {
        return KeyedPool.builder(this::factoryOf)
                .name(name)
                .maxPerKey(perKey)
                .maxTotal(total)
                .settings(Settings.defaults().with(PoolSettings.CLOSE_GRACE, seconds(0)));
    }

    private ResourceFactory<Widget> factoryOf(String key) {
        factoriesMade.incrementAndGet();
        if (!key.startsWith("down") && !key.startsWith("hung")) {
            return factory;
        }
        return () -> {
            if (mended) {
                return new Widget(-1);
            }
            badAttempts.incrementAndGet();
            if (key.startsWith("hung")) {
                hang.enter();
            }
            throw new IOException("refused");
        };
    }

    Future<Lease<Widget>> waiterFor(String key) {
        int before = waiting(key);
        Future<Lease<Widget>> borrow = inThread("waiter", () -> keyed.acquire(key));
        await(() -> borrow.isDone() || waiting(key) > before);
        return borrow;
    }

    private int waiting(String key) {
        return keyed.stats(key).map(PoolStats::waiting).orElse(0);
    }

    /** Borrows several of a key's resources at once. */
    List<Lease<Widget>> borrow(String key, int count) throws InterruptedException {
        List<Lease<Widget>> leases = new ArrayList<>();
        while (leases.size() < count) {
            leases.add(keyed.acquire(key));
        }
        return leases;
    }
}
