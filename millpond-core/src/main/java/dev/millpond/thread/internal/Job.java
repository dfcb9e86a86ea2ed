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

/** A task and its future in one object, of 32 bytes unless a subclass adds a field. */
abstract class Job<T extends @Nullable Object> extends CompletableFuture<T> {
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(Job.class, "state", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private static final ClassValue<String> NAMES = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
            int lambda = type.getName().indexOf("$$Lambda");
            return lambda < 0 ? type.getName() : "a lambda in " + type.getName().substring(0, lambda);
        }
    };

    /** The place that a job holds while it waits. */
    interface Place {
        /** Frees the place of a job that will never start, counts it, and sets {@code placeFreed}. May be called again. */
        void giveUp(Job<?> job, boolean wasCancelled);

        /** Lets go of that job, now that its future is settled. Until then a worker must be able to find and settle it. */
        default void vacate() {}
    }

    /** Why a job ends without a result. It is made first, so that running out of memory for it changes nothing. */
    static final class Ending {
        enum Cause {
            FAILURE,
            CANCEL,
            CANCEL_AND_INTERRUPT,
            TIMEOUT
        }

        private static final Ending BY_HOLDER = new Ending(null, Cause.CANCEL);

        private final @Nullable Throwable failure;
        private final Cause cause;
        private final TaskThread.Hold hold = new TaskThread.Hold();

        /** Whether the job had started. Set before the job is ended. */
        private boolean started;

        /** Set in a {@code finally} block by whoever made it. If the future is not settled by then, anybody may do it. */
        volatile boolean released;

        Ending(@Nullable Throwable failure, Cause cause) {
            // So that `get` gives exactly a task's exception, even one that a future treats specially.
            boolean special = failure instanceof CancellationException || failure instanceof CompletionException;
            this.failure = special && cause == Cause.FAILURE ? new CompletionException(failure) : failure;
            this.cause = cause;
        }
    }

    /**
     * The user's code while the job waits, then the {@link TaskThread} that runs it, then null if it returned a result.
     * An {@link Ending} can replace either of the first two. Whoever sets null or an ending has <em>ended</em> the job,
     * and settles the future without blocking first.
     */
    private volatile @Nullable Object state;

    /** Set before the job is offered. Null once it has started, or has vacated the place. */
    @Nullable
    Place place;

    boolean placeFreed;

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

    /** Names a task by its class: its {@code toString} is user code, and may hold secrets. */
    static String nameOf(Object code) {
        return NAMES.get(code.getClass());
    }

    /** Returns what to call the job in reports. */
    String name(Object code) {
        return nameOf(code);
    }

    /** Returns a Runnable that does the work of a job that was withdrawn. */
    Runnable handBack(Object code) {
        return asRunnable(() -> call(code));
    }

    static Runnable asRunnable(Callable<?> work) {
        return () -> {
            try {
                work.call();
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

    final boolean isWaiting() {
        Object code = state;
        return code != null && !(code instanceof TaskThread) && !(code instanceof Ending) && !isDone();
    }

    /** Claims a waiting job and returns its code, or null if it must not run. */
    final @Nullable Object start(TaskThread thread) {
        Object code = state;
        if (code instanceof Ending || isDone() || !STATE.compareAndSet(this, code, (Object) thread)) {
            return null;
        }
        place = null;
        return code;
    }

    /** Ends a job that has returned a result, unless another thread ended it first. */
    final boolean endNormally(TaskThread thread) {
        return STATE.compareAndSet(this, (Object) thread, (Object) null);
    }

    /** Ends a job that waits or, if so told, runs. Returns its code or its thread, or null if it was too late. */
    final @Nullable Object end(Ending ending, boolean evenIfRunning) {
        for (Object before; (before = state) != null && !(before instanceof Ending); ) {
            if (before instanceof TaskThread thread) {
                if (!evenIfRunning) {
                    return null;
                }
                ending.hold.holder = thread;
                ending.started = true;
            }
            if (STATE.compareAndSet(this, before, (Object) ending)) {
                return before;
            }
        }
        return null;
    }

    /** Carries out the job's ending: frees its place or interrupts its thread, and fails its future. */
    final void settle(Ending ending) {
        giveUpPlace();
        if (ending.cause == Ending.Cause.CANCEL_AND_INTERRUPT || ending.cause == Ending.Cause.TIMEOUT) {
            interruptIfStillRunning();
        }
        completeExceptionally(Objects.requireNonNull(ending.failure));
    }

    /** A job that fails before it starts has been taken by a worker, which counts it. */
    private void giveUpPlace() {
        Place held = place;
        if (held != null && state instanceof Ending ending && !ending.started && ending.cause != Ending.Cause.FAILURE) {
            held.giveUp(this, ending.cause != Ending.Cause.TIMEOUT);
        }
    }

    /** Interrupts the code of a job that has ended, if it is still running. */
    final void interruptIfStillRunning() {
        if (state instanceof Ending ending) {
            TaskThread thread = ending.hold.holder;
            if (thread != null) {
                thread.interrupt(ending.hold);
            }
        }
    }

    /** Called by the thread that ran a job which has an ending. After this the job cannot interrupt it. */
    final void release(TaskThread thread) {
        if (state instanceof Ending ending) {
            thread.release(ending.hold);
        }
    }

    /** Waits out the moment between an ending and the settling of the future, and takes over if an error came between. */
    @SuppressWarnings("ThreadPriorityCheck") // The thread that ended the job may need this core.
    final void finishEnding() {
        while (!isDone() && state instanceof Ending ending) {
            if (ending.released) {
                settle(ending);
            } else {
                Thread.yield();
            }
        }
    }

    /** Lets go of a job that was not ended by its own code. If it never started, that counts it too. */
    final void discard() {
        // A future that its holder completed still has the task's code.
        end(Ending.BY_HOLDER, false);
        finishEnding();
        giveUpPlace();
        Place held = place;
        if (held != null && placeFreed) {
            held.vacate();
            place = null;
        }
    }

    /** Tells, of a job that has an ending, whether it had started. */
    final boolean wasStarted() {
        return !(state instanceof Ending ending) || ending.started;
    }

    final boolean timedOut() {
        return state instanceof Ending ending && ending.cause == Ending.Cause.TIMEOUT;
    }

    @Override
    public final boolean complete(T value) {
        return completed(super.complete(value));
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        return completed(super.completeExceptionally(failure));
    }

    /** Lets go of a job that had not started, also if its holder has completed it, as {@code orTimeout} does. */
    private boolean completed(boolean byThisCall) {
        if (place != null) {
            discard();
        }
        return byThisCall;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // As in finishEnding.
    public final boolean cancel(boolean mayInterruptIfRunning) {
        if (isDone()) {
            return false;
        }
        Ending ending = new Ending(
                new CancellationException(),
                mayInterruptIfRunning ? Ending.Cause.CANCEL_AND_INTERRUPT : Ending.Cause.CANCEL);
        try {
            if (end(ending, true) != null) {
                settle(ending);
                return isCancelled();
            }
        } finally {
            ending.released = true;
        }
        finishEnding();
        // A worker is about to store the result, which takes no memory and so cannot fail.
        while (!isDone()) {
            Thread.yield();
        }
        return false;
    }
}
