package dev.millpond.thread.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.SizingPolicy;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Everything that a thread pool is built from. */
public record Plan(
        String name,
        Settings settings,
        MonotonicClock clock,
        @Nullable Supplier<? extends SizingPolicy> policy,
        List<PoolListener> listeners,
        @Nullable UnaryOperator<Runnable> decorator,
        @Nullable ThreadFactory threadFactory) {}
