package dev.millpond.manager;

import static dev.millpond.pool.PoolSettings.WORKLOADS;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.kind.RunningPool;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.Sizing;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.WorkloadSettings;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.ThreadPoolStats;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A running pool, and the definition that it runs by. */
final class ManagedPool {
    static final System.Logger LOG = System.getLogger("dev.millpond.manager");

    private static final Duration REMOVED_LINGER = Duration.ofSeconds(1);

    final RunningPool running;
    private volatile PoolDefinition definition;
    private volatile boolean closed;

    /** Workloads that code added, as they were before a removal or a failed reload. The next change restores them. */
    private volatile SettingGroups shelved = SettingGroups.NONE;

    private ManagedPool(PoolDefinition definition, RunningPool running) {
        this.definition = definition;
        this.running = running;
    }

    static ManagedPool start(PoolDefinition definition) {
        try (ContextLoader context = new ContextLoader(definition.loader)) {
            return new ManagedPool(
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
        checkRoomForAddedWorkloads(next);
    }

    private void checkRoomForAddedWorkloads(PoolDefinition next) {
        SettingGroups added = addedByCode();
        try {
            PoolSettings.check(keeping(added, next.settings()));
        } catch (SettingsException noRoom) {
            throw new IllegalArgumentException(
                    noRoom.message(Setting::key) + ", with those that code added: " + WORKLOADS.show(added), noRoom);
        }
    }

    /** Applies a definition, and tells whether it changed anything. */
    boolean change(PoolDefinition next) {
        boolean differs = !next.differencesFrom(definition).isEmpty();
        if (differs) {
            // A pool adds workloads under its own monitor, so none is lost between the reading and the writing.
            synchronized (pool()) {
                try (ContextLoader context = new ContextLoader(definition.loader)) {
                    running.reconfigure(keeping(addedByCode(), next.settings()));
                }
            }
        }
        definition = next;
        shelved = SettingGroups.NONE;
        return differs;
    }

    /** Returns what undoes the next {@link #change}. */
    Runnable undoing() {
        PoolDefinition previous = definition;
        SettingGroups added = addedByCode();
        return () -> {
            shelved = added;
            change(previous);
        };
    }

    /** Returns the pool's workloads that its definition does not name. */
    private SettingGroups addedByCode() {
        Map<String, Settings> added = new LinkedHashMap<>(
                running.settings().orElse(Settings.defaults()).get(WORKLOADS).byName());
        added.keySet().removeAll(definition.settings().get(WORKLOADS).byName().keySet());
        added.putAll(shelved.byName());
        return new SettingGroups(added);
    }

    /** Returns the settings with further workloads, which yield to any of the same name. */
    private static Settings keeping(SettingGroups added, Settings settings) {
        Map<String, Settings> all = new LinkedHashMap<>(settings.get(WORKLOADS).byName());
        added.byName().forEach(all::putIfAbsent);
        return all.isEmpty() ? settings : settings.with(WORKLOADS, new SettingGroups(all));
    }

    /** Has a removed pool keep no resource or thread that is not in use. A later {@link #change} undoes it. */
    void keepNothingIdle() {
        SettingGroups added = addedByCode();
        Settings lean = unreserved(keeping(added, definition.settings()));
        if (runsTasks()) {
            lean = unfixed(lean, ThreadPoolSettings.SIZING)
                    .with(ThreadPoolSettings.MIN_THREADS, 0)
                    .with(ThreadPoolSettings.KEEP_ALIVE, REMOVED_LINGER);
        } else {
            lean = unfixed(lean, PoolSettings.SIZING)
                    .with(PoolSettings.MIN_SIZE, 0)
                    .with(PoolSettings.MIN_IDLE, 0)
                    .with(PoolSettings.IDLE_TIMEOUT, REMOVED_LINGER);
        }
        try {
            change(definition.with(lean));
            shelved = added;
        } catch (RuntimeException | LinkageError failure) {
            LOG.log(Level.WARNING, "Pool " + definition.name() + " failed to shrink: " + definition.describe(failure));
        }
    }

    private static Settings unreserved(Settings settings) {
        Map<String, Settings> workloads =
                new LinkedHashMap<>(settings.get(WORKLOADS).byName());
        workloads.replaceAll((name, own) -> own.with(WorkloadSettings.RESERVE, 0));
        return workloads.isEmpty() ? settings : settings.with(WORKLOADS, new SettingGroups(workloads));
    }

    private static Settings unfixed(Settings settings, Setting<Sizing> sizing) {
        return settings.get(sizing) == Sizing.FIXED ? settings.with(sizing, Sizing.DEMAND) : settings;
    }

    /** Tells whether {@link #keepNothingIdle} has any effect on a pool of this kind. */
    boolean canShrink() {
        List<Setting<?>> declared = definition.kind.settings();
        return declared.contains(runsTasks() ? ThreadPoolSettings.MIN_THREADS : PoolSettings.MIN_SIZE);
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

    boolean isClosed() {
        return closed;
    }

    /** Never throws, so that one pool cannot keep the others open. */
    void close() {
        closed = true;
        try (ContextLoader context = new ContextLoader(definition.loader)) {
            running.close();
        } catch (Throwable failure) {
            LOG.log(Level.WARNING, "Pool " + definition.name() + " failed to close: " + definition.describe(failure));
        }
    }
}
