package dev.millpond.kind;

import dev.millpond.config.Settings;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolSettings;
import java.util.Optional;

/** A running pool of a {@link ResourceKind}. */
final class RunningResources<T> implements RunningPool {
    private final ResourceKind<T> kind;
    private final ClassLoader loader;
    private final Generations<T> factories;
    private final Pool<T> pool;

    // Written under this object's lock.
    private volatile Class<?> resourceType;
    private Settings settings;

    RunningResources(ResourceKind<T> kind, String name, Settings settings, ClassLoader loader) {
        PoolSettings.check(settings);
        this.kind = kind;
        this.loader = loader;
        this.settings = settings;
        this.resourceType = kind.resourceType(settings, loader);
        this.factories = new Generations<>(kind.factory(settings, loader));
        this.pool = Pool.builder(factories).name(name).settings(settings).build();
    }

    @Override
    public MonitoredPool pool() {
        return pool;
    }

    @Override
    public Optional<Class<?>> resourceType() {
        return Optional.of(resourceType);
    }

    @Override
    public void checkChange(Settings next) {
        Class<?> nextType = kind.resourceType(next, loader);
        if (!resourceType.isAssignableFrom(nextType)) {
            throw new IllegalArgumentException("a running pool that lends " + resourceType.getName()
                    + " cannot change to " + nextType.getName() + "; give the new pool another name");
        }
    }

    @Override
    public synchronized void reconfigure(Settings next) {
        PoolSettings.check(next);
        checkChange(next);
        boolean renew = kind.needsRenewal(settings, next);
        if (settings.differs(next, kind.ownSettings())) {
            Class<?> nextType = kind.resourceType(next, loader);
            factories.switchTo(kind.factory(next, loader));
            resourceType = nextType;
        }
        settings = next;
        pool.reconfigure(next);
        if (renew) {
            pool.renew();
        }
    }

    @Override
    public void close() {
        try {
            pool.close();
        } finally {
            factories.close();
        }
    }
}
