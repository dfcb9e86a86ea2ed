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
            var unused = stage.whenComplete((result, failure) -> {
                if (failure != null) {
                    failed(lease, failure);
                } else {
                    lease.closeWithoutWaiting();
                    complete(result);
                }
            });
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            failed(lease, failure);
        }
    }

    private void failed(SlotLease<T> lease, Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        lease.workFailed(cause);
        lease.closeWithoutWaiting();
        completeExceptionally(cause);
    }
}
