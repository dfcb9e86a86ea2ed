package dev.millpond.pool.internal;

import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolThreads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** What an engine runs on. The engines of a keyed pool share one. */
final class Host {
    /**
     * Guards everything but the lock-free borrow and return. No user code, I/O or wait runs under it, so that a
     * borrower's deadline and the monitor never depend on any of those.
     */
    final Object lock = new Object();

    final MonotonicClock clock;
    final PoolThreads threads;
    final Events events;
    final Quota quota;
    final List<BorrowTimer> timers = new CopyOnWriteArrayList<>();

    Host(Blueprint blueprint, Quota quota) {
        this.clock = blueprint.clock();
        this.threads = new PoolThreads(blueprint.name(), blueprint.threadFactory());
        this.events = new Events(blueprint.name(), "dev.millpond.pool", threads);
        this.quota = quota;
        blueprint.listeners().forEach(events::add);
    }

    void tellTimers(Consumer<BorrowTimer> news) {
        for (BorrowTimer timer : timers) {
            try {
                news.accept(timer);
            } catch (Throwable ignored) {
                // Metrics must not cost a borrower its resource.
            }
        }
    }
}
