package dev.millpond.commons;

import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolClosedException;
import dev.millpond.pool.PoolControl;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.PoolRefusedException;
import dev.millpond.pool.PoolTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.apache.commons.pool2.DestroyMode;
import org.jspecify.annotations.Nullable;

/** Finds the lease of each borrowed object, and turns a pool's outcomes into those of Commons Pool's interfaces. */
final class Loans<T> {
    private static final int FIRST_SWEEP = 64;

    private final PoolControl pool;
    private final Consumer<Identity> abandon;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Whoever removes a lease ends it. That happens in this order, so the object's next borrower finds no entry. */
    private final Map<Identity, Lease<T>> leases = new ConcurrentHashMap<>();

    /** The number of entries at which those that the pool has reclaimed are dropped. */
    private volatile int sweepAt = FIRST_SWEEP;

    /** Once an entry has been dropped, an unknown object may be a reclaimed one that comes back late. */
    private volatile boolean dropped;

    Loans(PoolControl pool, Consumer<Identity> abandon) {
        this.pool = pool;
        this.abandon = abandon;
    }

    T borrow(@Nullable Object key, Callable<Lease<T>> acquire, Supplier<Optional<Lease<T>>> tryAcquire)
            throws Exception {
        // Commons Pool gives an idle object to an interrupted thread too.
        Lease<T> lease = acquire(
                () -> Thread.currentThread().isInterrupted() ? idleOrElse(tryAcquire.get(), acquire) : acquire.call());
        T object = lease.get();
        if (leases.size() >= sweepAt) {
            sweep();
        }
        Identity identity = new Identity(key, object);
        if (!lease.equals(leases.merge(identity, lease, (old, fresh) -> hasEnded(old) ? fresh : old))) {
            lease.close();
            throw new IllegalStateException("Pool " + pool.name() + " lent one object to two borrowers");
        }
        return object;
    }

    private Lease<T> idleOrElse(Optional<Lease<T>> idle, Callable<Lease<T>> acquire) throws Exception {
        return idle.isPresent() ? idle.get() : acquire.call();
    }

    private Lease<T> acquire(Callable<Lease<T>> acquire) throws Exception {
        requireOpen();
        try {
            return acquire.call();
        } catch (PoolClosedException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        } catch (PoolTimeoutException | PoolRefusedException failure) {
            // Callers catch what makeObject throws. An interrupt of the pool's thread is not theirs.
            if (failure.getCause() instanceof Exception cause
                    && !(cause instanceof PoolException || cause instanceof InterruptedException)) {
                throw cause;
            }
            throw new NoSuchElementException(failure.getMessage(), failure);
        }
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("Pool " + pool.name() + " is closed");
        }
    }

    private void sweep() {
        leases.forEach((identity, lease) -> {
            if (hasEnded(lease) && lease.equals(leases.get(identity))) {
                dropped = true;
                leases.remove(identity, lease);
            }
        });
        sweepAt = Math.max(FIRST_SWEEP, 2 * leases.size());
    }

    private static boolean hasEnded(Lease<?> lease) {
        try {
            Object unused = lease.get();
            return false;
        } catch (IllegalStateException ended) {
            return true;
        }
    }

    void giveBack(Identity identity) {
        take(identity).ifPresent(Lease::close);
    }

    void invalidate(Identity identity, DestroyMode mode) {
        take(identity).ifPresent(lease -> {
            if (mode == DestroyMode.ABANDONED) {
                abandon.accept(identity);
            }
            lease.repair(new PoolException("Its borrower called invalidateObject", null));
        });
    }

    private Optional<Lease<T>> take(Identity identity) {
        Lease<T> lease = leases.remove(identity);
        if (lease == null && !dropped) {
            throw new IllegalStateException("The object is not on loan from pool " + pool.name()
                    + ": it has come back already, or belongs to another pool or key");
        }
        return Optional.ofNullable(lease);
    }

    /** Grows the pool by up to {@code count}. A pool grows for borrowers, so this borrows until it has. */
    void add(int count, IntSupplier size, int limit, Callable<Lease<T>> acquire) throws Exception {
        requireOpen();
        long goal = Math.min(limit, (long) size.getAsInt() + count);
        List<Lease<T>> held = new ArrayList<>();
        try {
            while (size.getAsInt() < goal && held.size() < goal) {
                held.add(acquire(acquire));
            }
        } finally {
            held.forEach(Lease::close);
        }
    }

    /** Commons Pool's close waits for no holder, so a caller may well return its own object afterwards. */
    void close(Runnable closePool) {
        if (closed.getAndSet(true)) {
            return;
        }
        if (pool.stats().inUse() == 0) {
            closePool.run();
        } else {
            PoolThreads.daemon("millpond-" + pool.name() + "-close", closePool).start();
        }
    }
}
