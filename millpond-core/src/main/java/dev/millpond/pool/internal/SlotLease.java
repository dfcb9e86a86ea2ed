package dev.millpond.pool.internal;

import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.ResourceFunction;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The handle of a generic pool. All its state is the slot's word, so it is safe to share between threads. */
final class SlotLease<T> implements Lease<T> {
    private final Slot<T> slot;
    private final long stamp;
    private final T handle;

    private SlotLease(Slot<T> slot, T handle) {
        this.slot = slot;
        this.stamp = slot.stamp();
        this.handle = handle;
    }

    /** Wraps a slot that has just been lent to the caller. */
    static <T> SlotLease<T> of(Slot<T> slot) {
        return new SlotLease<>(slot, slot.hasHandles ? handle(slot) : slot.resource());
    }

    private static <T> T handle(Slot<T> slot) {
        RemoteFactory<T> remote = Objects.requireNonNull(slot.engine().factory.remote);
        try {
            return Objects.requireNonNull(remote.handle(slot.resource()), "handle");
        } catch (Throwable failure) {
            if (slot.beginReturn(slot.stamp())) {
                slot.finishBroken(failure);
            }
            throw new PoolException(slot.engine() + " could not make a handle for its resource", failure);
        }
    }

    @Override
    public T get() {
        if (!slot.isLent(stamp)) {
            throw new IllegalStateException(
                    "This lease from pool " + slot.engine().name() + " has ended");
        }
        return handle;
    }

    @Override
    public void repair(Throwable cause) {
        if (slot.beginReturn(stamp)) {
            slot.finishBroken(cause);
        }
    }

    @Override
    public void close() {
        if (!slot.resets) {
            slot.release(stamp);
        } else if (slot.beginReturn(stamp)) {
            resetAndFinish(slot.engine().factory);
        }
    }

    private void resetAndFinish(Factory<T> factory) {
        boolean mayBlock;
        try {
            mayBlock = factory.remote != null && factory.remote.resetMayBlock(slot.resource());
            if (!mayBlock) {
                factory.user.reset(slot.resource());
            }
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            slot.finishUnclean(failure);
            return;
        }
        if (mayBlock) {
            slot.finishAfter(factory.user::reset);
        } else {
            slot.finish();
        }
    }

    /** Does the work and ends the lease. */
    <R extends @Nullable Object, E extends Exception> R call(ResourceFunction<? super T, R, E> work) throws E {
        try {
            return work.apply(handle);
        } catch (Throwable failure) {
            if (isFatal(failure)) {
                repair(failure);
            }
            throw failure;
        } finally {
            close();
        }
    }

    private boolean isFatal(Throwable failure) {
        try {
            return slot.engine().factory.user.isFatal(failure);
        } catch (Throwable unknown) {
            return true; // The borrower's own failure is the one to throw, and doubt must not be lent.
        }
    }
}
