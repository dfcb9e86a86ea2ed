package dev.millpond.jmx;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingsException;
import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.WorkloadStats;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.Workload;
import dev.millpond.pool.WorkloadSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers JMX from a resource pool. */
class PoolBean implements PoolMXBean {
    private final PoolControl pool;

    PoolBean(PoolControl pool) {
        this.pool = pool;
    }

    @Override
    public String getName() {
        return pool.name();
    }

    @Override
    public String getHealth() {
        return pool.health().name();
    }

    @Override
    public int getMinSize() {
        return pool.stats().minSize();
    }

    @Override
    public int getMaxSize() {
        return pool.stats().maxSize();
    }

    @Override
    public int getLimit() {
        return pool.stats().limit();
    }

    @Override
    public int getSize() {
        return pool.stats().size();
    }

    @Override
    public int getInUse() {
        return pool.stats().inUse();
    }

    @Override
    public int getIdle() {
        return pool.stats().idle();
    }

    @Override
    public int getWaiting() {
        return pool.stats().waiting();
    }

    @Override
    public int getCreating() {
        return pool.stats().creating();
    }

    @Override
    public int getOverdue() {
        return pool.stats().overdue();
    }

    @Override
    public boolean isSuspended() {
        return pool.stats().suspended();
    }

    @Override
    public long getBorrows() {
        return pool.stats().borrows();
    }

    @Override
    public long getTimeouts() {
        return pool.stats().timeouts();
    }

    @Override
    public long getRefused() {
        return pool.stats().refused();
    }

    @Override
    public long getShed() {
        return pool.stats().shed();
    }

    @Override
    public Map<String, WorkloadFigures> getWorkloads() {
        Map<String, WorkloadFigures> byName = new LinkedHashMap<>();
        pool.stats().workloads().forEach(each -> byName.put(each.name(), figures(each)));
        return byName;
    }

    private static WorkloadFigures figures(WorkloadStats of) {
        return new WorkloadFigures(
                of.reserve(),
                of.max(),
                of.inUse(),
                of.waiting(),
                of.borrows(),
                of.timeouts(),
                of.refused(),
                of.shed(),
                of.totalWait().toMillis());
    }

    @Override
    public long getCreated() {
        return pool.stats().created();
    }

    @Override
    public long getDestroyed() {
        return pool.stats().destroyed();
    }

    @Override
    public long getBroken() {
        return pool.stats().broken();
    }

    @Override
    public long getCreateFailures() {
        return pool.stats().createFailures();
    }

    @Override
    public Map<String, Long> getResets() {
        return pool.resets();
    }

    @Override
    public Map<String, Long> getReplacements() {
        return pool.replacements();
    }

    @Override
    public long getTotalWaitMillis() {
        return pool.stats().totalWait().toMillis();
    }

    @Override
    public String getLastFailure() {
        return pool.stats()
                .lastFailure()
                .map(failure -> failure.getClass().getName())
                .orElse("");
    }

    @Override
    public String getLastSizeChange() {
        return pool.stats().lastSizeChange().map(SizeChange::toString).orElse("");
    }

    @Override
    public void resize(int min, int max) {
        try {
            pool.resize(min, max);
        } catch (SettingsException refused) {
            throw forAConsole(refused.getMessage());
        }
    }

    @Override
    public void setWorkload(String name, int reserve, int max, String timeout, String targetWait) {
        try {
            Workload workload = Workload.named(name).withReserve(reserve);
            workload = max == 0 ? workload : workload.withMax(max);
            workload = time(WorkloadSettings.TIMEOUT, timeout)
                    .map(workload::withTimeout)
                    .orElse(workload);
            workload = time(WorkloadSettings.TARGET_WAIT, targetWait)
                    .map(workload::withTargetWait)
                    .orElse(workload);
            pool.addWorkload(workload);
        } catch (SettingsException refused) {
            throw forAConsole(refused.getMessage());
        }
    }

    static Optional<Duration> time(Setting<Duration> setting, @Nullable String text) {
        try {
            return text == null || text.isBlank() ? Optional.empty() : Optional.of(setting.parse(text));
        } catch (IllegalArgumentException refused) {
            throw forAConsole(setting + ": " + refused.getMessage());
        }
    }

    /** A remote console lacks Millpond's classes, so it could not read one as the exception or its cause. */
    private static IllegalArgumentException forAConsole(@Nullable String message) {
        return new IllegalArgumentException(message);
    }

    @Override
    public void removeWorkload(String name) {
        pool.removeWorkload(name);
    }

    @Override
    public void renew() {
        pool.renew();
    }

    @Override
    public void suspend() {
        pool.suspend();
    }

    @Override
    public void resume() {
        pool.resume();
    }
}
