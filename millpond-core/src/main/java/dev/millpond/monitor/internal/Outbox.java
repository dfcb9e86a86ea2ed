package dev.millpond.monitor.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.PoolListener;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The queues that carry a pool's log lines and events to its helpers, so that no caller runs user code or does I/O. */
final class Outbox {
    /** Closing gives up on a listener or log handler that takes this long over one report. */
    private static final long STALL_NANOS = 2_000_000_000;

    /** Closing waits no longer than this for all reports. */
    private static final long CLOSE_LIMIT_NANOS = 30_000_000_000L;

    /** All the keys of a pool together log at most this many lines in a window. */
    private static final int KEY_LINES = 20;

    private static final long KEY_WINDOW_NANOS = 60_000_000_000L;

    private record Subscription(PoolListener listener, SerialQueue queue) {}

    private final String pool;
    private final Logger logger;
    private final PoolThreads helpers;
    private final SerialQueue log;
    private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();

    @GuardedBy("this")
    private boolean closed;

    @GuardedBy("this")
    private long keyWindowStart = System.nanoTime();

    /** The lines that keys have offered in this window, logged or not. */
    @GuardedBy("this")
    private long keyLines;

    Outbox(String pool, String loggerName, PoolThreads helpers) {
        this.pool = pool;
        this.logger = System.getLogger(loggerName);
        this.helpers = helpers;
        this.log = new SerialQueue(helpers);
    }

    void add(PoolListener listener) {
        Objects.requireNonNull(listener, "listener");
        synchronized (this) {
            if (!closed) {
                subscriptions.add(new Subscription(listener, new SerialQueue(helpers)));
                return;
            }
        }
        deliver(late -> late.onClose(pool), listener);
        helpers.runDeferred();
    }

    void remove(PoolListener listener) {
        subscriptions.removeIf(subscription -> subscription.listener.equals(listener));
    }

    void log(String source, Level level, String message, @Nullable Throwable cause, boolean essential) {
        log.add(() -> logger.log(level, source + ": " + message, cause), essential);
    }

    /** Tells whether a key may log another line now. */
    synchronized boolean admitKeyLine() {
        endKeyWindow(false);
        return ++keyLines <= KEY_LINES;
    }

    private synchronized void endKeyWindow(boolean evenIfEarly) {
        if (evenIfEarly || System.nanoTime() - keyWindowStart >= KEY_WINDOW_NANOS) {
            if (keyLines > KEY_LINES) {
                log(pool, Level.WARNING, keyLines - KEY_LINES + " more lines about its keys were left out", null, true);
            }
            keyWindowStart = System.nanoTime();
            keyLines = 0;
        }
    }

    void fire(Consumer<PoolListener> event, boolean essential) {
        for (Subscription subscription : subscriptions) {
            subscription.queue.add(() -> deliver(event, subscription.listener), essential);
        }
    }

    private void deliver(Consumer<PoolListener> event, PoolListener listener) {
        try {
            event.accept(listener);
        } catch (Throwable failure) {
            log(pool, Level.WARNING, "a listener failed", failure, false);
            helpers.runDeferred();
        }
    }

    void tick() {
        endKeyWindow(false);
        log.requestDrain();
        for (Subscription subscription : subscriptions) {
            subscription.queue.requestDrain();
        }
    }

    /** Sends the last event, and waits while reports make progress. A last line counts those that were dropped. */
    void close() {
        List<Subscription> last;
        synchronized (this) {
            closed = true;
            endKeyWindow(true);
            log.requestDrain();
            fire(listener -> listener.onClose(pool), true);
            last = List.copyOf(subscriptions);
            subscriptions.clear();
        }
        helpers.runDeferred();
        long since = System.nanoTime();
        long events = 0;
        for (Subscription subscription : last) {
            events += subscription.queue.finish(since, STALL_NANOS, CLOSE_LIMIT_NANOS);
        }
        long lines = log.finish(since, STALL_NANOS, CLOSE_LIMIT_NANOS);
        if (events + lines > 0) {
            String dropped = events + " events and " + lines + " log lines were dropped";
            logLast(dropped + ", because a listener or a log handler did not keep up", null);
        }
    }

    /** Logs a warning after the close, and waits briefly for it. The closing thread never calls a log handler. */
    void logLast(String message, @Nullable Throwable cause) {
        log(pool, Level.WARNING, message, cause, true);
        helpers.runDeferred();
        log.finish(System.nanoTime(), STALL_NANOS / 4, STALL_NANOS);
    }
}
