package dev.millpond.manager;

import dev.millpond.kind.RunningPool;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.monitor.PoolStats;
import dev.millpond.pool.PoolControl;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolStats;
import java.lang.System.Logger.Level;
import java.util.OptionalLong;

/** A running pool, and the definition that it runs by. */
final class Managed {
    static final System.Logger LOG = System.getLogger("dev.millpond.manager");

    final RunningPool running;
    private volatile PoolDefinition definition;

    private Managed(PoolDefinition definition, RunningPool running) {
        this.definition = definition;
        this.running = running;
    }

    static Managed start(PoolDefinition definition) {
        try (ContextLoader context = new ContextLoader(definition.loader)) {
            return new Managed(
                    definition, definition.kind.start(definition.name(), definition.settings(), definition.loader));
        }
    }

    PoolDefinition definition() {
        return definition;
    }

    MonitoredPool pool() {
        return running.pool();
    }

    boolean runsTasks() {
        return pool() instanceof ThreadPool;
    }

    /** Throws {@link IllegalArgumentException} if callers' handles could not serve by that definition. */
    void checkChange(PoolDefinition next) {
        if (!next.type().equals(definition.type())) {
            throw new IllegalArgumentException("a running pool cannot change its type from " + definition.type()
                    + " to " + next.type() + ", because callers hold it; give the new pool another name");
        }
        if (next.loader != definition.loader) {
            throw new IllegalArgumentException("a running pool cannot change its class loader");
        }
        try (ContextLoader context = new ContextLoader(definition.loader)) {
            running.checkChange(next.settings());
        }
    }

    /** Applies a definition, and tells whether it changed anything. */
    boolean change(PoolDefinition next) {
        boolean differs = !next.differencesFrom(definition).isEmpty();
        if (differs) {
            try (ContextLoader context = new ContextLoader(definition.loader)) {
                running.reconfigure(next.settings());
            }
        }
        definition = next;
        return differs;
    }

    /** Returns how much work the pool has been given so far, or nothing while some is under way. */
    OptionalLong workIfIdle() {
        if (pool() instanceof PoolControl resources) {
            PoolStats stats = resources.stats();
            return stats.inUse() + stats.waiting() > 0 ? OptionalLong.empty() : OptionalLong.of(stats.borrows());
        }
        if (pool() instanceof ThreadPool threads) {
            ThreadPoolStats stats = threads.stats();
            long ended = stats.completed() + stats.failed() + stats.cancelled() + stats.timedOut();
            return stats.active() + stats.queued() > 0 ? OptionalLong.empty() : OptionalLong.of(ended);
        }
        return OptionalLong.of(0);
    }

    /** Never throws, so that one pool cannot keep the others open. */
    void close() {
        try (ContextLoader context = new ContextLoader(definition.loader)) {
            running.close();
        } catch (Throwable failure) {
            LOG.log(Level.WARNING, "Pool " + definition.name() + " failed to close: " + definition.describe(failure));
        }
    }
}
