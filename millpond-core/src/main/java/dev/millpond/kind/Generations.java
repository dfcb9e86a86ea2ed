package dev.millpond.kind;

import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.ResourceFactory;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The successive factories of one pool, seen as one. The newest creates, and each resource goes back to its maker.
 * No factory is called under the lock.
 */
final class Generations<T> implements RemoteFactory<T> {
    private static final class Generation<T> {
        final ResourceFactory<T> factory;
        /** Its resources and its creations in flight. */
        int uses;

        Generation(ResourceFactory<T> factory) {
            this.factory = factory;
        }
    }

    // Guarded by this. `open` holds the generations not yet disposed of, the newest last; it is empty once closed.
    private final List<Generation<T>> open = new ArrayList<>();
    /** A list for each resource, because a factory may hand out the same object twice. */
    private final IdentityHashMap<T, List<Generation<T>>> makers = new IdentityHashMap<>();

    private Generation<T> newest;

    /** The only factory that has resources, if there is only one, so that borrowers need no lock between reloads. */
    private volatile @Nullable ResourceFactory<T> sole;

    Generations(ResourceFactory<T> first) {
        newest = new Generation<>(first);
        open.add(newest);
        sole = first;
    }

    static void dispose(ResourceFactory<?> factory) {
        try {
            if (factory instanceof AutoCloseable closeable) {
                closeable.close();
            }
        } catch (Exception failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            System.getLogger("dev.millpond").log(Level.WARNING, "A resource factory failed to close", failure);
        }
    }

    /** Has this factory make all further resources. */
    void switchTo(ResourceFactory<T> factory) {
        Generation<T> next = new Generation<>(factory);
        Generation<T> previous;
        synchronized (this) {
            previous = newest;
            previous.uses++;
            if (!open.isEmpty()) {
                sole = null;
                newest = next;
                open.add(next);
            } else {
                previous = null;
            }
        }
        if (previous == null) {
            dispose(factory);
        } else {
            release(previous);
        }
    }

    /** Disposes of every factory, which may free calls that the closed pool has given up on. */
    void close() {
        List<Generation<T>> left;
        synchronized (this) {
            left = List.copyOf(open);
            open.clear();
        }
        left.forEach(generation -> dispose(generation.factory));
    }

    private void release(Generation<T> generation) {
        synchronized (this) {
            if (--generation.uses > 0 || generation == newest || !open.remove(generation)) {
                return;
            }
            if (open.size() == 1) {
                sole = newest.factory;
            }
        }
        dispose(generation.factory);
    }

    private ResourceFactory<T> maker(T resource) {
        ResourceFactory<T> only = sole;
        if (only != null) {
            return only;
        }
        synchronized (this) {
            List<Generation<T>> known = makers.get(resource);
            return (known == null ? newest : known.get(0)).factory;
        }
    }

    @Override
    public T create() throws Exception {
        Generation<T> generation;
        synchronized (this) {
            if (open.isEmpty()) {
                throw new IllegalStateException("The pool is closed");
            }
            generation = newest;
            generation.uses++;
        }
        try {
            T resource = Objects.requireNonNull(generation.factory.create(), "The factory created null");
            synchronized (this) {
                makers.computeIfAbsent(resource, key -> new ArrayList<>(1)).add(generation);
            }
            return resource;
        } catch (Throwable failure) {
            release(generation);
            throw failure;
        }
    }

    @Override
    public void destroy(T resource) throws Exception {
        try {
            maker(resource).destroy(resource);
        } finally {
            release(forget(resource));
        }
    }

    private synchronized Generation<T> forget(T resource) {
        List<Generation<T>> known = Objects.requireNonNull(makers.get(resource));
        if (known.size() == 1) {
            makers.remove(resource);
        }
        return known.remove(0);
    }

    @Override
    public boolean validate(T resource) throws Exception {
        return maker(resource).validate(resource);
    }

    @Override
    public void reset(T resource) throws Exception {
        maker(resource).reset(resource);
    }

    @Override
    public boolean repair(T resource) throws Exception {
        return maker(resource).repair(resource);
    }

    @Override
    public boolean isLendable(T resource) {
        return !(maker(resource) instanceof RemoteFactory<T> remote) || remote.isLendable(resource);
    }

    @Override
    public T handle(T resource) {
        return maker(resource) instanceof RemoteFactory<T> remote ? remote.handle(resource) : resource;
    }

    @Override
    public boolean resetMayBlock(T resource) {
        return maker(resource) instanceof RemoteFactory<T> remote && remote.resetMayBlock(resource);
    }

    @Override
    public void abort(T resource) throws Exception {
        if (maker(resource) instanceof RemoteFactory<T> remote) {
            remote.abort(resource);
        }
    }

    @Override
    public boolean isStopgap(T resource) {
        return maker(resource) instanceof RemoteFactory<T> remote && remote.isStopgap(resource);
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return newestFactory().isFatal(failure);
    }

    @Override
    public Refusal refusal(Throwable failure) {
        return newestFactory() instanceof RemoteFactory<T> remote ? remote.refusal(failure) : Refusal.UNREACHABLE;
    }

    private synchronized ResourceFactory<T> newestFactory() {
        return newest.factory;
    }
}
