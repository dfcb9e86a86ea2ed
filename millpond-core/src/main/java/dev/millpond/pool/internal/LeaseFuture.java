package dev.millpond.pool.internal;

import dev.millpond.pool.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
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
 * that depend directly on it. Once all have been dropped it gives up the borrow, or ends a lease that nobody has used.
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

        @Nullable
        Stage<?> earlier;

        Stage(LeaseFuture<?> source) {
            this.source = source;
        }

        boolean isDropped() {
            return preempted || isCompletedExceptionally();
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

    /** A lease that is either used or taken back, whichever comes first, and never both. */
    private static final class Delivered<T> implements Lease<T> {
        private static final int UNUSED = 0;
        private static final int USED = 1;
        private static final int TAKEN_BACK = 2;

        private final SlotLease<T> lease;
        private final AtomicInteger state = new AtomicInteger(UNUSED);

        Delivered(SlotLease<T> lease) {
            this.lease = lease;
        }

        void endIfUnused() {
            if (state.compareAndSet(UNUSED, TAKEN_BACK)) {
                lease.closeWithoutWaiting();
            }
        }

        @Override
        public T get() {
            if (state.compareAndExchange(UNUSED, USED) == TAKEN_BACK) {
                throw new IllegalStateException(
                        "This lease has ended, since the stage that it was for failed or was cancelled");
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
