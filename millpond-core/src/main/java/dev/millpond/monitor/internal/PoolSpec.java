package dev.millpond.monitor.internal;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.SizingPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What any pool is built from.
 *
 * @param name its name
 * @param settings its first settings
 * @param clock its clock
 * @param policy the user's own sizing policy
 * @param listeners those that hear it from its start
 * @param helperFactory the user's factory for helper threads
 */
public record PoolSpec(
        String name,
        Settings settings,
        MonotonicClock clock,
        @Nullable Supplier<? extends SizingPolicy> policy,
        List<PoolListener> listeners,
        @Nullable ThreadFactory helperFactory) {

    /** Returns the same pool with other settings. */
    public PoolSpec withSettings(Settings others) {
        return new PoolSpec(name, others, clock, policy, listeners, helperFactory);
    }

    /** What every builder collects. Not thread-safe. */
    public static final class Draft {
        private final String kind;
        private final List<Setting<?>> declared;
        private final List<PoolListener> listeners = new ArrayList<>();
        private Settings settings = Settings.defaults();
        private MonotonicClock clock = MonotonicClock.SYSTEM;
        private @Nullable String name;
        private @Nullable Supplier<? extends SizingPolicy> policy;

        /** Starts a draft that takes only the declared settings; {@code kind} is, for example, "a thread pool". */
        public Draft(String kind, List<Setting<?>> declared) {
            this.kind = kind;
            this.declared = declared;
        }

        /** Sets the name. */
        public void name(String name) {
            if (name.isBlank()) {
                throw new IllegalArgumentException("name must not be blank");
            }
            this.name = name;
        }

        /** Sets one setting. */
        public <V> void set(Setting<V> setting, V value) {
            settings = settings.with(setting, value);
        }

        /** Sets everything that is set in {@code values}. */
        public void set(Settings values) {
            settings = settings.with(values.requireOnly(declared, kind));
        }

        /** Returns what has been set so far. */
        public Settings settings() {
            return settings;
        }

        /** Adds a listener. */
        public void add(PoolListener listener) {
            listeners.add(Objects.requireNonNull(listener, "listener"));
        }

        /** Sets the clock. */
        public void clock(MonotonicClock clock) {
            this.clock = Objects.requireNonNull(clock, "clock");
        }

        /** Sets the user's own sizing policy. */
        public void policy(Supplier<? extends SizingPolicy> policy) {
            this.policy = Objects.requireNonNull(policy, "policy");
        }

        /** Returns the result; {@code unnamed} is asked only if no name was set. */
        public PoolSpec finish(Supplier<String> unnamed) {
            return new PoolSpec(
                    name != null ? name : unnamed.get(), settings, clock, policy, List.copyOf(listeners), null);
        }
    }
}
