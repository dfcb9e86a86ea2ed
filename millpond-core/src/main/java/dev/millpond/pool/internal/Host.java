package dev.millpond.pool.internal;

import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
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
    final PoolRuntime runtime;
    final Quota quota;
    final List<BorrowTimer> timers = new CopyOnWriteArrayList<>();

    Host(Blueprint blueprint, Quota quota) {
        this.clock = blueprint.clock();
        this.runtime = new PoolRuntime(
                new PoolSpec(
                        blueprint.name(),
                        blueprint.settings(),
                        clock,
                        null,
                        blueprint.listeners(),
                        blueprint.threadFactory()),
                "dev.millpond.pool",
                null);
        this.threads = runtime.helpers();
        this.events = runtime.events();
        this.quota = quota;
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
