package dev.millpond.kind;

import static dev.millpond.pool.KeyedPoolSettings.MAX_TOTAL;
import static dev.millpond.pool.PoolSettings.MIN_SIZE;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.KeyedPoolSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The keyed form of a {@link ResourceKind}, whose pools are {@link KeyedPool}s with text for keys. Each key takes the place of
 * the setting that {@link #KEYED_BY} names. The value that is given for that setting serves only for checks and probes.
 *
 * @param <T> the resource
 */
public final class KeyedKind<T> implements PoolKind {
    /** The setting that each key replaces, or an entry of a map, such as {@code settings.tenant}. */
    public static final Setting<String> KEYED_BY =
            Setting.text("keyedBy", "The setting that each key replaces.").required();

    private final ResourceKind<T> kind;

    /** Makes the keyed form of a kind. */
    public KeyedKind(ResourceKind<T> kind) {
        this.kind = kind;
    }

    @Override
    public String type() {
        return "keyed " + kind.type();
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(Stream.of(KEYED_BY, MAX_TOTAL), kind.settings().stream())
                .toList();
    }

    @Override
    public void check(Settings settings, ClassLoader loader) {
        try (ResourceKind.Rules own = () -> checkKeys(settings)) {
            kind.check(settings, loader);
        }
    }

    @Override
    public void checkOffline(Settings settings, ClassLoader loader) {
        try (ResourceKind.Rules own = () -> checkKeys(settings)) {
            kind.checkOffline(settings, loader);
        }
    }

    private void checkKeys(Settings settings) {
        KeyPlace place = KeyPlace.of(settings.get(KEYED_BY), kind.ownSettings());
        if (place.entry().isEmpty() && settings.find(place.setting()).isEmpty()) {
            throw new SettingsException(
                    KEYED_BY, " needs a value for ", place.setting(), ", with which to check the other settings");
        }
        int min = settings.get(MIN_SIZE);
        int total = settings.get(MAX_TOTAL);
        if (min > total) {
            throw new SettingsException(MIN_SIZE, " (", min, ") must not exceed ", MAX_TOTAL, " (", total, ")");
        }
    }

    @Override
    public void probe(Settings settings, ClassLoader loader) throws Exception {
        kind.probe(settings, loader);
    }

    @Override
    public void survey(Settings settings, ClassLoader loader, Consumer<String> findings) throws Exception {
        findings.accept("tries one key: the " + settings.get(KEYED_BY) + " that the file gives");
        kind.survey(settings, loader, findings);
    }

    @Override
    public RunningPool start(String name, Settings settings, ClassLoader loader) {
        return new Running(name, settings, loader);
    }

    private final class Running implements RunningPool {
        private final ClassLoader loader;
        private final KeyPlace place;
        private final Class<?> resourceType;
        private final KeyedPool<String, T> pool;

        /** Each key's factory reads this before it creates a resource. */
        private volatile Settings settings;

        Running(String name, Settings first, ClassLoader loader) {
            this.loader = loader;
            this.settings = first;
            this.place = KeyPlace.of(first.get(KEYED_BY), kind.ownSettings());
            this.resourceType = kind.resourceType(first, loader);
            this.pool = KeyedPool.<String, T>builder(this::factoryOf)
                    .name(name)
                    .settings(first.only(KeyedPoolSettings.ALL))
                    .build();
        }

        private KeyFactory<T> factoryOf(String key) {
            KeyPlace.checkShowable(key);
            kind.checkRules(place.fill(settings, key), loader); // Or the borrower of an unfit key would wait in vain.
            return new KeyFactory<>(kind, () -> place.fill(settings, key), loader);
        }

        @Override
        public KeyedPool<String, T> pool() {
            return pool;
        }

        @Override
        public Optional<Class<?>> resourceType() {
            return Optional.of(resourceType);
        }

        @Override
        public Optional<Settings> settings() {
            return Optional.of(pool.settings());
        }

        @Override
        public Object workload(String name) {
            return pool.workload(name);
        }

        @Override
        public void checkChange(Settings next) {
            if (!place.equals(KeyPlace.of(next.get(KEYED_BY), kind.ownSettings()))) {
                throw new IllegalArgumentException("a running pool cannot change keyed-by, because callers' keys would"
                        + " change their meaning; give the new pool another name");
            }
            ResourceKind.checkLends(resourceType, kind.resourceType(next, loader));
        }

        @Override
        public synchronized void reconfigure(Settings next) {
            checkChange(next);
            boolean renew = kind.needsRenewal(settings, next);
            pool.reconfigure(next.only(KeyedPoolSettings.ALL));
            settings = next;
            if (renew) {
                pool.renew();
            }
        }

        @Override
        public void close() {
            pool.close();
        }
    }
}
