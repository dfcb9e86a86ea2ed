package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.SizingPolicy;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Everything but the factory that an {@link Engine} is built from. */
public record Blueprint(
        String name,
        Settings settings,
        MonotonicClock clock,
        @Nullable Supplier<? extends SizingPolicy> policy,
        List<PoolListener> listeners,
        @Nullable ThreadFactory threadFactory) {}
