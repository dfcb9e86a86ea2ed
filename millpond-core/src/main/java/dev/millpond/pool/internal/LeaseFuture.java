package dev.millpond.pool.internal;

import dev.millpond.pool.Lease;
import dev.millpond.pool.internal.slot.Unclaimed;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future of {@code acquireAsync}.
 *
 * <p>A stage that is cancelled, times out or is refused by its executor never runs its function, so in {@code
 * acquireAsync().thenApply(useAndClose).orTimeout(...)} nobody would close the lease. This future therefore watches the stages
 * that depend directly on it. Once all have been dropped it gives up the borrow, or ends a lease that nobody has used. A
 * lease that goes astray further down a chain is found only once it is garbage; see {@link Unclaimed}.
 */
final class LeaseFuture<T> extends AsyncBorrow<T, Lease<T>> {
    /** The stage that was added last; each leads to the one before. */
    private final AtomicReference<@Nullable Stage<?>> stages = new AtomicReference<>();

    /** Written before the future is completed with it. */
    private volatile @Nullable Delivered<T> delivered;

    LeaseFuture(Lender<T> lender, @Nullable Executor executor) {
        super(lender, executor);
    }

    @Override
    void use(SlotLease<T> lease) {
        Delivered<T> mine = new Delivered<>(lease);
        delivered = mine;
        if (complete(mine)) {
            giveUpIfDropped();
        } else {
            lease.closeWithoutWaiting();
        }
    }

    private void giveUpIfDropped() {
        Stage<?> stage = stages.get();
        while (stage != null && stage.isDropped()) {
            stage = stage.earlier;
            if (stage == null && !cancel(false)) {
                Delivered<T> lease = delivered;
                if (lease != null) {
                    lease.endIfUnused();
                }
            }
        }
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        Stage<U> stage = new Stage<>(this);
        do {
            stage.earlier = stages.get();
        } while (!stages.compareAndSet(stage.earlier, stage));
        return stage;
    }

    @Override
    public CompletableFuture<Lease<T>> copy() {
        CompletableFuture<Lease<T>> copy = super.copy();
        ((Stage<?>) copy).shields = true;
        return copy;
    }

    // On a future that is complete, these fail their stage at once if the executor refuses.

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super Lease<T>, ? extends U> work, Executor executor) {
        return checked(super.thenApplyAsync(work, executor));
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super Lease<T>> work, Executor executor) {
        return checked(super.thenAcceptAsync(work, executor));
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(
            Function<? super Lease<T>, ? extends CompletionStage<U>> work, Executor executor) {
        return checked(super.thenComposeAsync(work, executor));
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(
            BiFunction<? super Lease<T>, Throwable, ? extends U> work, Executor executor) {
        return checked(super.handleAsync(work, executor));
    }

    @Override
    public CompletableFuture<Lease<T>> whenCompleteAsync(
            BiConsumer<? super Lease<T>, ? super Throwable> work, Executor executor) {
        return checked(super.whenCompleteAsync(work, executor));
    }

    private <U> CompletableFuture<U> checked(CompletableFuture<U> stage) {
        giveUpIfDropped();
        return stage;
    }

    /** A stage that depends directly on the lease. The JDK completes it without these methods, so only outsiders call them. */
    private static final class Stage<U> extends CompletableFuture<U> {
        private final LeaseFuture<?> source;
        private volatile boolean preempted;

        /** Whether it is a copy, whose purpose is that completing it leaves the original alone. */
        private volatile boolean shields;

        @Nullable
        Stage<?> earlier;

        Stage(LeaseFuture<?> source) {
            this.source = source;
        }

        boolean isDropped() {
            return !shields && (preempted || wasRejected());
        }

        /** A function that throws has at least had the lease. */
        private boolean wasRejected() {
            return isCompletedExceptionally()
                    && handle((value, failure) -> failure.getCause() instanceof RejectedExecutionException)
                            .join();
        }

        @Override
        public boolean complete(U value) {
            return dropIf(super.complete(value));
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            return dropIf(super.completeExceptionally(failure));
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            return dropIf(super.cancel(mayInterruptIfRunning));
        }

        private boolean dropIf(boolean completed) {
            if (completed) {
                preempted = true;
                source.giveUpIfDropped();
            }
            return completed;
        }
    }

    /** The lease as the future gives it out. */
    private static final class Delivered<T> implements Lease<T> {
        private final SlotLease<T> lease;
        private final Unclaimed unclaimed;

        Delivered(SlotLease<T> lease) {
            this.lease = lease;
            this.unclaimed = new Unclaimed(lease, lease.stamp);
            lease.slot.unclaimed = unclaimed;
        }

        void endIfUnused() {
            if (unclaimed.takeBack()) {
                lease.closeWithoutWaiting();
            }
        }

        @Override
        public T get() {
            if (!unclaimed.claim()) {
                throw new IllegalStateException("This lease has ended, since the stage that it was for was given up");
            }
            return lease.get();
        }

        @Override
        public void repair(Throwable cause) {
            lease.repair(cause);
        }

        @Override
        public void close() {
            lease.close();
        }

        @Override
        public void closeWithoutWaiting() {
            lease.closeWithoutWaiting();
        }
    }
}
