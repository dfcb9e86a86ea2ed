package dev.millpond.pool;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.pool.internal.Blueprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the builders of plain and keyed pools both collect. */
final class BlueprintDraft {
    private static final AtomicInteger UNNAMED = new AtomicInteger();

    private final List<PoolListener> listeners = new ArrayList<>();
    private Settings settings = Settings.defaults();
    private MonotonicClock clock = MonotonicClock.SYSTEM;
    private @Nullable String name;
    private @Nullable Supplier<? extends SizingPolicy> policy;

    void name(String name) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("name must not be blank");
        }
        this.name = name;
    }

    <V> void set(Setting<V> setting, V value) {
        settings = settings.with(setting, value);
    }

    void set(Settings values) {
        settings = settings.with(values);
    }

    void add(PoolListener listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
    }

    void clock(MonotonicClock clock) {
        this.clock = Objects.requireNonNull(clock, "clock");
    }

    void policy(Supplier<? extends SizingPolicy> policy) {
        this.policy = Objects.requireNonNull(policy, "policy");
    }

    Blueprint finish() {
        String poolName = name != null ? name : "pool-" + UNNAMED.incrementAndGet();
        return new Blueprint(poolName, settings, clock, policy, List.copyOf(listeners), null);
    }
}
