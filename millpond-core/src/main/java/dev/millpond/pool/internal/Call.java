package dev.millpond.pool.internal;

import org.jspecify.annotations.Nullable;

/** One call into the factory, on a pool thread. */
final class Call<T> {
    enum Kind {
        CREATE,
        CHECK,
        REPAIR,
        RESET,
        DESTROY,
        ABORT
    }

    @FunctionalInterface
    interface Body {
        void run() throws Exception;
    }

    /** Runs under the engine's lock when the body has ended, even if the call was abandoned. */
    @FunctionalInterface
    interface Ending<T> {
        void ended(Call<T> call, @Nullable Failure failure);
    }

    final Kind kind;
    final long sequence;
    final @Nullable Slot<T> slot;

    // Guarded by the engine's lock. A call goes on time -> late -> abandoned, and may end at any stage.
    long startedAt;
    /** No waiter counts on it any longer. */
    boolean late;
    /** The pool has carried on without it: it holds no place and no slot. */
    volatile boolean abandoned;

    boolean aborted;

    // Guarded by this, so that an interrupt cannot reach the thread's next job.
    private @Nullable Thread thread;
    private boolean interrupted;

    Call(Kind kind, long sequence, @Nullable Slot<T> slot, long now) {
        this.kind = kind;
        this.sequence = sequence;
        this.slot = slot;
        this.startedAt = now;
    }

    /** Runs the body on this thread, and returns what it threw. */
    @Nullable
    Throwable run(Body body) {
        synchronized (this) {
            thread = Thread.currentThread();
            if (interrupted && kind == Kind.CREATE) {
                thread.interrupt();
            }
        }
        try {
            body.run();
            return null;
        } catch (Throwable failure) {
            return failure;
        } finally {
            synchronized (this) {
                thread = null;
            }
            Thread.interrupted();
        }
    }

    /** Interrupting can close a channel, which is I/O; so call this on a pool thread. */
    synchronized void interrupt() {
        interrupted = true;
        if (thread != null) {
            thread.interrupt();
        }
    }
}
