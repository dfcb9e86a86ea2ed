package dev.millpond.pool.internal;

import dev.millpond.pool.ResourceFunction;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The future of {@code callAsync}. The lease ends with the work's stage, whatever has become of this future. */
final class AsyncCall<T, R extends @Nullable Object> extends AsyncBorrow<T, R> {
    private final ResourceFunction<? super T, ? extends CompletionStage<R>, ?> work;

    AsyncCall(Lender<T> lender, ResourceFunction<? super T, ? extends CompletionStage<R>, ?> work) {
        super(lender, null);
        this.work = Objects.requireNonNull(work, "work");
    }

    @Override
    void use(SlotLease<T> lease) {
        if (isDone()) {
            lease.closeWithoutWaiting();
            return;
        }
        try {
            CompletionStage<R> stage = Objects.requireNonNull(work.apply(lease.get()), "the work's stage");
            var unused = stage.whenComplete((result, failure) -> end(lease, result, failure));
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            end(lease, null, failure);
        }
    }

    @SuppressWarnings("NullAway") // The result is null only with a failure, or where R allows it.
    private void end(SlotLease<T> lease, @Nullable R result, @Nullable Throwable failure) {
        Throwable cause = failure;
        try {
            cause = failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
            if (cause != null) {
                lease.workFailed(cause);
            }
            lease.closeWithoutWaiting();
        } catch (Error full) {
            if (lease.slot.dropped < lease.stamp) {
                lease.slot.dropped = lease.stamp;
            }
        }
        if (cause != null) {
            completeExceptionally(cause);
        } else {
            complete(result);
        }
    }
}
