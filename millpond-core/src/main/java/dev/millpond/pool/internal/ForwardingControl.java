package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolSettings;
import java.time.Duration;

/** What plain and keyed pools both pass straight on to their engine. */
public abstract class ForwardingControl<T> implements PoolControl {
    final Engine<T> engine;

    ForwardingControl(Engine<T> engine) {
        this.engine = engine;
    }

    @Override
    public final String name() {
        return engine.name();
    }

    @Override
    public final Health health() {
        return engine.health();
    }

    @Override
    public final PoolStats stats() {
        return engine.stats();
    }

    @Override
    public final void renew() {
        engine.renew();
    }

    @Override
    public final void suspend() {
        engine.suspend();
    }

    @Override
    public final boolean drain(Duration timeout) throws InterruptedException {
        return engine.drain(timeout);
    }

    @Override
    public final void resume() {
        engine.resume();
    }

    @Override
    public final void addListener(PoolListener listener) {
        engine.addListener(listener);
    }

    @Override
    public final void removeListener(PoolListener listener) {
        engine.removeListener(listener);
    }

    @Override
    public final void addTimer(BorrowTimer timer) {
        engine.addTimer(timer);
    }

    @Override
    public final void removeTimer(BorrowTimer timer) {
        engine.removeTimer(timer);
    }

    public final Settings settings() {
        return engine.settings();
    }

    public final void close() {
        close(settings().get(PoolSettings.CLOSE_GRACE));
    }

    public void close(Duration grace) {
        engine.close(grace);
    }
}
