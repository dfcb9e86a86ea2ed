package dev.millpond.kind;

import dev.millpond.config.Settings;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.slot.Capabilities;
import dev.millpond.pool.internal.slot.UserFactory;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The factory of one key. It passes each call to a factory of the kind, which it makes anew when the settings have changed.
 * Each resource stays in the care of the factory that made it. A keyed pool forgets a key without notice, so a factory that is
 * {@link AutoCloseable} is closed whenever it has no resource left.
 */
final class KeyFactory<T> implements RemoteFactory<T>, Capabilities.Wrapper<T> {
    private final ResourceKind<T> kind;
    private final Supplier<Settings> settings;
    private final ClassLoader loader;

    // Written under this object's lock. A maker joins the formers before it ceases to be current.
    private volatile @Nullable Maker<T> current;
    private final List<Maker<T>> formers = new CopyOnWriteArrayList<>();

    private static final class Maker<T> {
        final Settings settings;
        final ResourceFactory<T> factory;
        final Set<T> made = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

        // Guarded by the lock of the KeyFactory. Its uses are its resources and its creations in flight.
        int uses;
        boolean closed;

        Maker(Settings settings, ResourceFactory<T> factory) {
            this.settings = settings;
            this.factory = factory;
        }
    }

    KeyFactory(ResourceKind<T> kind, Supplier<Settings> settings, ClassLoader loader) {
        this.kind = kind;
        this.settings = settings;
        this.loader = loader;
    }

    private synchronized Maker<T> beginUse() {
        Settings now = settings.get();
        Maker<T> maker = current;
        if (maker == null || maker.closed || maker.settings.differs(now, kind.ownSettings())) {
            Maker<T> next = new Maker<>(now, kind.factory(now, loader));
            if (maker != null && maker.uses > 0) {
                formers.add(maker);
            }
            maker = next;
            current = next;
        }
        maker.uses++;
        return maker;
    }

    private void endUse(Maker<T> maker) {
        synchronized (this) {
            if (--maker.uses > 0) {
                return;
            }
            formers.remove(maker);
            maker.closed = maker.factory instanceof AutoCloseable;
        }
        ResourceKind.dispose(maker.factory);
    }

    private Maker<T> makerOf(T resource) {
        Maker<T> latest = Objects.requireNonNull(current);
        for (Maker<T> former : formers) {
            if (former.made.contains(resource)) {
                return former;
            }
        }
        return latest;
    }

    private ResourceFactory<T> of(T resource) {
        return makerOf(resource).factory;
    }

    private @Nullable ResourceFactory<T> latest() {
        Maker<T> maker = current;
        return maker == null ? null : maker.factory;
    }

    @Override
    public T create() throws Exception {
        Maker<T> maker = beginUse();
        try {
            T resource = Objects.requireNonNull(maker.factory.create(), "the factory returned null");
            maker.made.add(resource);
            return resource;
        } catch (Throwable failure) {
            endUse(maker);
            throw failure;
        }
    }

    @Override
    public void destroy(T resource) throws Exception {
        Maker<T> maker = makerOf(resource);
        try {
            maker.factory.destroy(resource);
        } finally {
            maker.made.remove(resource);
            endUse(maker);
        }
    }

    @Override
    public Capabilities capabilitiesOf(T resource) {
        return new UserFactory<>(of(resource)).capabilitiesOf(resource);
    }

    @Override
    public boolean validate(T resource) throws Exception {
        return of(resource).validate(resource);
    }

    @Override
    public void onLend(T resource) throws Exception {
        of(resource).onLend(resource);
    }

    @Override
    public void reset(T resource) throws Exception {
        of(resource).reset(resource);
    }

    @Override
    public boolean repair(T resource) throws Exception {
        return of(resource).repair(resource);
    }

    @Override
    public boolean validateOnCreate() {
        ResourceFactory<T> factory = latest();
        return factory != null && factory.validateOnCreate();
    }

    @Override
    public boolean isFatal(Throwable failure) {
        ResourceFactory<T> factory = latest();
        return factory != null && factory.isFatal(failure);
    }

    @Override
    public Refusal refusal(Throwable failure) {
        return latest() instanceof RemoteFactory<T> remote ? remote.refusal(failure) : Refusal.UNREACHABLE;
    }

    @Override
    public boolean hasNewLogin() throws Exception {
        return latest() instanceof RemoteFactory<T> remote && remote.hasNewLogin();
    }

    @Override
    public boolean isLendable(T resource) {
        return !(of(resource) instanceof RemoteFactory<T> remote) || remote.isLendable(resource);
    }

    @Override
    public T handle(T resource) {
        return of(resource) instanceof RemoteFactory<T> remote ? remote.handle(resource) : resource;
    }

    @Override
    public boolean resetMayBlock(T resource) {
        return of(resource) instanceof RemoteFactory<T> remote && remote.resetMayBlock(resource);
    }

    @Override
    public boolean isStopgap(T resource) {
        return of(resource) instanceof RemoteFactory<T> remote && remote.isStopgap(resource);
    }

    @Override
    public void cancel(T resource) throws Exception {
        if (of(resource) instanceof RemoteFactory<T> remote) {
            remote.cancel(resource);
        }
    }

    @Override
    public void abort(T resource) throws Exception {
        if (of(resource) instanceof RemoteFactory<T> remote) {
            remote.abort(resource);
        }
    }
}
