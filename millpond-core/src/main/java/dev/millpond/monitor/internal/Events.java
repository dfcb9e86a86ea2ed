package dev.millpond.monitor.internal;

import dev.millpond.monitor.PoolListener;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries a pool's log lines and listener calls to its own threads, so that no caller runs user code or does I/O. */
public final class Events {
    private final String pool;
    private final Logger logger;
    private final Executor threads;
    private final SerialQueue log;
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();

    // Guarded by this.
    private boolean closed;

    private record Subscription(PoolListener listener, SerialQueue queue) {}

    /** Logs under {@code loggerName}, with the pool's name before each line. */
    public Events(String pool, String loggerName, Executor threads) {
        this.pool = pool;
        this.logger = System.getLogger(loggerName);
        this.threads = threads;
        this.log = new SerialQueue(threads);
    }

    /** Adds a listener; one that comes too late hears of the close at once, on the calling thread. */
    public void add(PoolListener listener) {
        Objects.requireNonNull(listener, "listener");
        synchronized (this) {
            if (!closed) {
                subscriptions.add(new Subscription(listener, new SerialQueue(threads)));
                return;
            }
        }
        deliver(late -> late.onClose(pool), listener);
    }

    /** Removes a listener. */
    public void remove(PoolListener listener) {
        subscriptions.removeIf(subscription -> subscription.listener.equals(listener));
    }

    /** Logs a line. */
    public void log(Level level, String message, @Nullable Throwable cause) {
        log.add(() -> logNow(level, message, cause), false);
    }

    /** Logs a line on the calling thread, for when the pool's threads have ended. */
    public void logNow(Level level, String message, @Nullable Throwable cause) {
        logger.log(level, pool + ": " + message, cause);
    }

    /** Tells every listener. */
    public void fire(Consumer<PoolListener> event) {
        fire(event, false);
    }

    /** Sends the last event and forgets the listeners. Call it before closing the threads. */
    public synchronized void close() {
        closed = true;
        fire(listener -> listener.onClose(pool), true);
        subscriptions.clear();
    }

    private void fire(Consumer<PoolListener> event, boolean essential) {
        for (Subscription subscription : subscriptions) {
            subscription.queue.add(() -> deliver(event, subscription.listener), essential);
        }
    }

    private void deliver(Consumer<PoolListener> event, PoolListener listener) {
        try {
            event.accept(listener);
        } catch (Throwable failure) {
            logNow(Level.WARNING, "a listener failed", failure);
        }
    }
}
