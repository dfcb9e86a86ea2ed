package dev.millpond.pool.internal;

import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import java.time.Duration;

/** Passes an operator's calls to the pool behind a facade. */
public abstract class ForwardingControl implements PoolControl {
    /** For subclasses. */
    protected ForwardingControl() {}

    /** Returns the pool behind this one. */
    protected abstract PoolControl control();

    @Override
    public String name() {
        return control().name();
    }

    @Override
    public Health health() {
        return control().health();
    }

    @Override
    public PoolStats stats() {
        return control().stats();
    }

    @Override
    public void resize(int min, int max) {
        control().resize(min, max);
    }

    @Override
    public void renew() {
        control().renew();
    }

    @Override
    public void suspend() {
        control().suspend();
    }

    @Override
    public boolean drain(Duration timeout) throws InterruptedException {
        return control().drain(timeout);
    }

    @Override
    public void resume() {
        control().resume();
    }

    @Override
    public void addListener(PoolListener listener) {
        control().addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        control().removeListener(listener);
    }

    @Override
    public void addTimer(BorrowTimer timer) {
        control().addTimer(timer);
    }

    @Override
    public void removeTimer(BorrowTimer timer) {
        control().removeTimer(timer);
    }
}
