package dev.millpond.jdbc.internal;

import dev.millpond.config.Settings;
import dev.millpond.jdbc.internal.session.Warnings;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.internal.PoolOperations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Answers for a pool that has not started, and keeps what that pool, or a router that takes its place, will need to know. */
public final class Standby implements InnerControl {
    private final Supplier<String> name;
    private final Supplier<Settings> settings;
    private final List<PoolListener> listeners = new CopyOnWriteArrayList<>();
    private final List<BorrowTimer> timers = new CopyOnWriteArrayList<>();
    private volatile boolean suspended;
    private volatile boolean closed;

    /** Takes the name and the limits from the data source, where they may still change. */
    public Standby(Supplier<String> name, Supplier<Settings> settings) {
        this.name = name;
        this.settings = settings;
    }

    /** Returns the listeners, which must hear the pool from its start. */
    public List<PoolListener> listeners() {
        return List.copyOf(listeners);
    }

    /** Tells whether the pool must start suspended. */
    public boolean isSuspended() {
        return suspended;
    }

    /** Gives the timers to the pool that has started. */
    public void handOver(PoolControl pool) {
        timers.forEach(pool::addTimer);
    }

    /** Returns the timers, for a router. */
    public List<BorrowTimer> timers() {
        return List.copyOf(timers);
    }

    /** Takes the listeners from a pool that a router has replaced. It keeps the timers, since it still lends. */
    public void takeBack(PoolControl pool) {
        listeners.forEach(pool::removeListener);
    }

    /** Forgets the listeners and timers of a pool that is closing. */
    public void forget() {
        timers.clear();
        listeners.clear();
    }

    /** Tells the listeners that the pool will never start. */
    public void close() {
        closed = true;
        for (PoolListener listener : listeners()) {
            try {
                if (listeners.remove(listener)) {
                    listener.onClose(name());
                }
            } catch (RuntimeException failure) {
                Warnings.warn(name() + ": a listener failed: " + failure);
            }
        }
    }

    @Override
    public String name() {
        return name.get();
    }

    @Override
    public Health health() {
        return closed ? Health.DOWN : suspended ? Health.DEGRADED : Health.HEALTHY;
    }

    @Override
    public PoolStats stats() {
        return PoolOperations.blankStats(name(), health(), settings.get(), suspended);
    }

    @Override
    public void renew() {}

    @Override
    public void suspend() {
        suspended = true;
    }

    @Override
    public boolean drain(Duration timeout) {
        return true;
    }

    @Override
    public void resume() {
        suspended = false;
    }

    @Override
    public void addListener(PoolListener listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
        if (closed) {
            close();
        }
    }

    @Override
    public void removeListener(PoolListener listener) {
        listeners.remove(listener);
    }

    @Override
    public void addTimer(BorrowTimer timer) {
        timers.add(Objects.requireNonNull(timer, "timer"));
    }

    @Override
    public void removeTimer(BorrowTimer timer) {
        timers.remove(timer);
    }
}
