package dev.millpond.pool.internal;

import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.ResourceFunction;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.UserFactory;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The handle of a generic pool. All its state is the slot's word, so it is safe to share between threads. */
final class SlotLease<T> implements Lease<T> {
    final Slot<T> slot;
    final long stamp;
    private final T handle;

    private SlotLease(Slot<T> slot, long stamp, T handle) {
        this.slot = slot;
        this.stamp = stamp;
        this.handle = handle;
    }

    static void checkInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("Interrupted before borrowing");
        }
    }

    /** Wraps a slot that has just been lent to the caller. It needs less stack than the lending did. */
    static <T> SlotLease<T> of(Slot<T> slot) {
        try {
            return new SlotLease<>(slot, slot.stamp(), slot.hasHandles ? handle(slot) : slot.resource());
        } catch (Error full) {
            slot.dropped = Slot.ANY_LEASE;
            throw full;
        }
    }

    static <T> Optional<Lease<T>> ifLent(@Nullable Slot<T> slot) {
        if (slot == null) {
            return Optional.empty();
        }
        try {
            return Optional.of(of(slot));
        } catch (Error full) {
            slot.dropped = Slot.ANY_LEASE;
            throw full;
        }
    }

    private static <T> T handle(Slot<T> slot) {
        try {
            return Objects.requireNonNull(
                    Objects.requireNonNull(slot.factory.remote).handle(slot.resource()), "handle");
        } catch (Throwable failure) {
            PoolException refused = new PoolException(
                    "Pool " + slot.owner().name() + " could not make a handle for its resource", failure);
            if (slot.beginReturn(slot.stamp())) {
                slot.finishBroken(failure);
            }
            throw refused;
        }
    }

    @Override
    public T get() {
        if (!slot.isLent(stamp)) {
            throw new IllegalStateException(
                    "This lease from pool " + slot.owner().name() + " has ended");
        }
        return handle;
    }

    @Override
    public void repair(Throwable cause) {
        try {
            if (slot.beginReturn(stamp)) {
                slot.finishBroken(cause);
            }
        } catch (Error full) {
            if (slot.dropped < stamp) {
                slot.dropped = stamp;
            }
            throw full;
        }
    }

    @Override
    public void closeWithoutWaiting() {
        try {
            if (slot.resets && slot.beginReturn(stamp)) {
                resetAndFinish(slot.factory, false);
            } else {
                close();
            }
        } catch (Error full) {
            if (slot.dropped < stamp) {
                slot.dropped = stamp;
            }
            throw full;
        }
    }

    @Override
    public void close() {
        try {
            if (!slot.resets) {
                slot.release(stamp);
            } else if (slot.beginReturn(stamp)) {
                resetAndFinish(slot.factory, true);
            }
        } catch (Error full) {
            if (slot.dropped < stamp) {
                slot.dropped = stamp;
            }
            throw full;
        }
    }

    private void resetAndFinish(UserFactory<T> factory, boolean mayWait) {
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
        if (!mayBlock) {
            slot.finish();
        } else if (mayWait) {
            slot.finishAfter(factory.user::reset);
        } else {
            slot.finishLater(factory.user::reset);
        }
    }

    /** Does the work and ends the lease. */
    <R extends @Nullable Object, E extends Exception> R call(ResourceFunction<? super T, R, E> work) throws E {
        try {
            return work.apply(handle);
        } catch (Throwable failure) {
            workFailed(failure);
            throw failure;
        } finally {
            close();
        }
    }

    /** Has the resource repaired, or at least checked. */
    void workFailed(Throwable failure) {
        if (slot.factory.isFatal(failure)) {
            repair(failure);
        } else if (slot.validates) {
            slot.flagLease(stamp, Slot.SUSPECT);
        }
    }
}
