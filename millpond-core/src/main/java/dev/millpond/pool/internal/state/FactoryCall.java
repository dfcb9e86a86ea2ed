package dev.millpond.pool.internal.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.pool.PoolException;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.slot.Capabilities;
import dev.millpond.pool.internal.slot.Slot;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.slot.WaitWatcher.Wait;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call into the factory, on a helper. It goes queued, on time, late, abandoned, and may end at any stage once begun. */
public final class FactoryCall<T> implements Runnable {
    enum Kind {
        CREATE,
        CHECK,
        REPAIR,
        RESET,
        CANCEL,
        ABORT,
        DESTROY,
        ASK_LOGIN,
        INQUIRE
    }

    final Kind kind;
    final long sequence;
    final UserFactory<T> factory;
    private final Consumer<FactoryCall<T>> onEnd;

    // Set before it is queued.
    /** What it works on. A creation gets one when its result is recorded. */
    @Nullable
    Pooled<T> slot;

    Slot.@Nullable Reset<T> reset;

    /** Set on each step of a destruction, which is CANCEL, ABORT and DESTROY, or the end of that series. */
    @Nullable
    String destroyReason;

    /** Whether a creation includes a check even if the factory does not ask for one. */
    boolean alwaysCheck;

    /** What an INQUIRE, or a CHECK that serves as one, asks about. Set before it begins. */
    List<Wait<T>> waits = List.of();

    // Guarded by the engine's lock.
    final Chain.Link<FactoryCall<T>> inFlight = new Chain.Link<>(this);
    final Chain.Link<FactoryCall<?>> lane = new Chain.Link<>(this);
    boolean begun;
    long begunAt;
    boolean seenFinished;

    /** No waiter counts on it any longer. */
    boolean late;

    /** The pool has carried on without it, so it holds no place. */
    volatile boolean abandoned;

    /** Whether its resource has been aborted or, for a creation, its thread interrupted. */
    boolean aborted;

    // The outcome, written by the helper before `finished`.
    @Nullable
    T created;

    Capabilities capabilities;
    boolean yes;
    boolean stopgap;

    @Nullable
    Throwable thrown;

    Refusal refusal = Refusal.UNREACHABLE;

    /** Once set, the engine records the outcome: the helper asks it to, and a tick does if the helper could not. */
    volatile boolean finished;

    @GuardedBy("this")
    private boolean claimed;

    /** Set only during the call, so that an interrupt cannot reach the helper's next job. */
    @GuardedBy("this")
    private @Nullable Thread thread;

    @GuardedBy("this")
    private boolean interrupted;

    /** The borrower that waits for a reset. */
    @Nullable
    Thread waiting;

    FactoryCall(Kind kind, long sequence, UserFactory<T> factory, Consumer<FactoryCall<T>> onEnd) {
        this.kind = kind;
        this.sequence = sequence;
        this.factory = factory;
        this.capabilities = factory.capabilities;
        this.onEnd = onEnd;
    }

    /** Returns its kind, with every step of a destruction counted as DESTROY. */
    Kind purpose() {
        return destroyReason != null ? Kind.DESTROY : kind;
    }

    Pooled<T> slot() {
        return Objects.requireNonNull(slot);
    }

    @Override
    public void run() {
        synchronized (this) {
            if (claimed) {
                return; // An error made the engine queue it twice.
            }
            claimed = true;
            thread = Thread.currentThread();
            if (interrupted && kind == Kind.CREATE) {
                thread.interrupt();
            }
        }
        try {
            callFactory();
        } catch (Throwable failure) {
            thrown = failure;
            refusal = kind == Kind.CREATE || kind == Kind.INQUIRE ? factory.refusal(failure) : refusal;
        } finally {
            synchronized (this) {
                thread = null;
            }
            finished = true;
        }
        Thread.interrupted();
        onEnd.accept(this);
    }

    /** Uses no {@code switch}, whose hidden class would be ruined if it were first needed on a full heap. */
    private void callFactory() throws Exception {
        RemoteFactory<T> remote = factory.remote;
        if (!waits.isEmpty()) {
            Objects.requireNonNull(factory.watcher).inquire(waits, slot == null ? null : slot.resource());
        }
        if (kind == Kind.CREATE) {
            create();
        } else if (kind == Kind.CHECK) {
            check(slot().resource());
        } else if (kind == Kind.REPAIR) {
            repair(slot().resource());
        } else if (kind == Kind.RESET) {
            Objects.requireNonNull(reset).reset(slot().resource());
        } else if (kind == Kind.DESTROY) {
            factory.user.destroy(slot().resource());
        } else if (kind == Kind.CANCEL) {
            Objects.requireNonNull(remote).cancel(slot().resource());
        } else if (kind == Kind.ABORT) {
            Objects.requireNonNull(remote).abort(slot().resource());
        } else if (kind == Kind.ASK_LOGIN) {
            yes = Objects.requireNonNull(remote).hasNewLogin();
        }
    }

    private void create() throws Exception {
        T resource = Objects.requireNonNull(factory.user.create(), "The factory created null");
        created = resource;
        capabilities = factory.capabilitiesOf(resource);
        if ((alwaysCheck || factory.user.validateOnCreate()) && !factory.user.validate(resource)) {
            throw new PoolException("A new resource failed its check", null);
        }
        stopgap = factory.isStopgap(resource);
    }

    private void repair(T resource) throws Exception {
        if (factory.user.repair(resource) && !abandoned) {
            factory.user.reset(resource);
            check(resource);
        }
    }

    private void check(T resource) throws Exception {
        yes = factory.user.validate(resource);
        stopgap = yes && factory.isStopgap(resource);
    }

    /** Interrupting can close a channel, which is I/O; so call this on a helper. */
    synchronized void interrupt() {
        interrupted = true;
        if (thread != null) {
            thread.interrupt();
        }
    }
}
