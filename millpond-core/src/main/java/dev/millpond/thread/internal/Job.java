package dev.millpond.thread.internal;

import dev.millpond.thread.Task;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A task and its future in one object, of 24 bytes unless a subclass adds a field. */
abstract class Job<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(Job.class, "state", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /**
     * The user's code while the job waits, then the {@link Runner} that runs it, then null; or null straight away.
     * Whoever sets it to null has <em>ended</em> the job, and must settle the future without blocking first.
     */
    private volatile @Nullable Object state;

    Job(Object code) {
        state = Objects.requireNonNull(code, "task");
    }

    static final class OfTask extends Job<@Nullable Void> {
        OfTask(Task task) {
            super(task);
        }

        @Override
        @Nullable
        Void call(Object code) throws Exception {
            ((Task) code).run();
            return null;
        }
    }

    static final class OfRunnable extends Job<@Nullable Void> {
        OfRunnable(Runnable task) {
            super(task);
        }

        @Override
        @Nullable
        Void call(Object code) {
            ((Runnable) code).run();
            return null;
        }
    }

    static final class WithResult<T extends @Nullable Object> extends Job<T> {
        private final T value;

        WithResult(Runnable task, T value) {
            super(task);
            this.value = value;
        }

        @Override
        T call(Object code) {
            ((Runnable) code).run();
            return value;
        }
    }

    static final class OfCallable<T extends @Nullable Object> extends Job<T> {
        OfCallable(Callable<T> task) {
            super(task);
        }

        @Override
        @SuppressWarnings("unchecked") // The constructor's argument.
        T call(Object code) throws Exception {
            return ((Callable<T>) code).call();
        }
    }

    /** Runs the code that {@link #start} returned. */
    abstract T call(Object code) throws Exception;

    /** Returns what to call the job in reports. */
    String name(Object code) {
        return Ledger.nameOf(code);
    }

    /** Returns a Runnable that does the work of a job that was withdrawn. */
    Runnable handBack(Object code) {
        return () -> {
            try {
                call(code);
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                throw new CompletionException(e);
            }
        };
    }

    /** Tells whether a job that its runner did not end counts as cancelled, rather than as timed out. */
    boolean claimAsCancelled() {
        return true;
    }

    final boolean isWaiting() {
        Object code = state;
        return code != null && !(code instanceof Runner) && !isDone();
    }

    /** Claims a waiting job and returns its code, or null if it must not run. */
    final @Nullable Object start(Runner runner) {
        Object code = state;
        return code != null && !isDone() && STATE.compareAndSet(this, code, (Object) runner) ? code : null;
    }

    /** Ends a job if it is waiting, and then returns its code. */
    final @Nullable Object withdraw() {
        Object code = state;
        return code != null && !(code instanceof Runner) && STATE.compareAndSet(this, code, (Object) null)
                ? code
                : null;
    }

    /** Ends a job if this runner still has it. */
    final boolean end(Runner runner) {
        return STATE.compareAndSet(this, (Object) runner, (Object) null);
    }

    /** Ends a job if it is running. */
    final boolean abort(boolean interrupt) {
        return state instanceof Runner runner && (interrupt ? runner.endAndInterrupt(this) : end(runner));
    }

    /** Fails the future so that {@code get} gives exactly this cause, even one that a future treats specially. */
    final void fail(Throwable failure) {
        boolean special = failure instanceof CancellationException || failure instanceof CompletionException;
        completeExceptionally(special ? new CompletionException(failure) : failure);
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        if (isDone()) {
            return false;
        }
        if (withdraw() != null || abort(mayInterruptIfRunning)) {
            return completeExceptionally(new CancellationException());
        }
        awaitSettled();
        return false;
    }

    /** Waits out the moment between the end of a job and the settling of its future. */
    @SuppressWarnings("ThreadPriorityCheck") // The thread that ended the job may need this core.
    final void awaitSettled() {
        while (!isDone()) {
            Thread.yield();
        }
    }
}
