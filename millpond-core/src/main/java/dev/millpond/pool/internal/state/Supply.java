package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One partition's creations: when the next may start, and what each outcome means for those after it. */
final class Supply<T> {
    private static final int MOST_IN_FLIGHT = 16;

    /** How often a factory whose login is refused is asked whether it has another. */
    private static final long LOGIN_POLL_NANOS = Limits.SECOND / 2;

    private record Former<T>(UserFactory<T> factory, Runnable whenUnused) {}

    final CreationBackoff backoff = new CreationBackoff();
    final TimeLimits timeLimits = new TimeLimits();
    private final Events events;
    private final List<Former<T>> formerFactories = new ArrayList<>(0);
    private UserFactory<T> factory;

    /** The results of calls up to this one were made from old settings, and are discarded. */
    private long outdatedUpTo;

    private long loginAskedAt;

    Supply(UserFactory<T> factory, Events events, long now) {
        this.factory = factory;
        this.events = events;
        this.loginAskedAt = now;
    }

    UserFactory<T> factory() {
        return factory;
    }

    void replaceFactory(UserFactory<T> next, @Nullable Runnable whenUnused) {
        if (whenUnused != null) {
            formerFactories.add(new Former<>(factory, whenUnused));
        }
        factory = next;
    }

    /** Runs what was to run for each former factory that is out of use. */
    void releaseFactories(Predicate<UserFactory<T>> inUse, Executor helpers) {
        for (int i = formerFactories.size() - 1; i >= 0; i--) {
            if (!inUse.test(formerFactories.get(i).factory)) {
                helpers.execute(formerFactories.remove(i).whenUnused);
            }
        }
    }

    void outdate(long lastSequence) {
        outdatedUpTo = lastSequence;
        backoff.startAfresh(lastSequence);
    }

    boolean isOutdated(FactoryCall<T> call) {
        return call.sequence <= outdatedUpTo;
    }

    /** Returns how far the abandoned calls are past their cap. */
    static long excess(FactoryCalls<?> calls, Limits limits) {
        return TimeLimits.excess(calls.abandonedCreations(), calls.abandoned() - calls.abandonedCreations(), limits);
    }

    boolean mayCreate(FactoryCalls<T> calls, long brokenAtSequence, Limits limits, long now) {
        return calls.onTime(Kind.CREATE) < (backoff.mayCreateInParallel(brokenAtSequence) ? MOST_IN_FLIGHT : 1)
                && backoff.nanosToRetry(now) == 0
                && timeLimits.mayCreate(excess(calls, limits), now);
    }

    FactoryCall<T> nextCreation(FactoryCalls<T> calls, Limits limits, long now) {
        backoff.attempting(now);
        FactoryCall<T> call = calls.make(Kind.CREATE, factory);
        call.alwaysCheck = limits.validateAfter() == 0;
        return call;
    }

    /** Returns a call that asks the factory for a new login, if one is due. */
    @Nullable
    FactoryCall<T> nextLoginQuestion(FactoryCalls<T> calls, Limits limits, long now) {
        if (!factory.watchesLogin
                || backoff.refusal() != Refusal.CREDENTIALS
                || now - loginAskedAt < LOGIN_POLL_NANOS
                || calls.awaited(Kind.ASK_LOGIN) + calls.awaited(Kind.CREATE) > 0
                || excess(calls, limits) >= 0) {
            return null;
        }
        loginAskedAt = now;
        return calls.make(Kind.ASK_LOGIN, factory);
    }

    void succeeded(FactoryCall<T> call, Limits limits, long now) {
        timeLimits.noteCreation(now - call.begunAt, limits);
        if (!isOutdated(call) && backoff.succeeded(call.sequence)) {
            reportEnd("creating resources works again", now);
            backoff.endOutage();
        }
    }

    /** Returns false if the failure says nothing of the server as it is now. */
    boolean failed(FactoryCall<T> call, Throwable cause, long now) {
        boolean known = backoff.isOutage();
        // A call that the pool interrupted failed for that reason.
        boolean news = !call.aborted && backoff.failed(call.sequence, call.abandoned, cause, call.refusal, now);
        if (news && !known) {
            boolean busy = call.refusal == Refusal.BUSY;
            events.log(
                    Level.WARNING,
                    busy
                            ? "the server has too many clients, so the pool stops growing, and now and then closes a resource for the others"
                            : "cannot create resources",
                    cause);
        }
        return news;
    }

    void becameOverdue(FactoryCall<T> call, long now) {
        boolean known = backoff.isOutage();
        backoff.becameOverdue(call.sequence, timeLimits.knowsUsualCreation(), now);
        if (backoff.isOutage() && !known) {
            String took = PoolClock.describe(now - call.begunAt);
            events.log(Level.WARNING, "creating a resource has taken " + took + ", so another attempt starts", null);
        }
    }

    void provedUnfit(@Nullable Throwable cause, long now) {
        boolean known = backoff.isUnfit();
        backoff.provedUnfit(cause, now);
        if (!known) {
            events.log(Level.WARNING, "a new resource was unfit to lend, so the pool slows its creations", cause);
        }
    }

    /** Ends an outage once the pool wants no more resources, since no successful creation would then end it. */
    void tick(boolean full, boolean creating, long now) {
        boolean unneeded = backoff.expire(now) && !creating;
        if (unneeded || full) {
            reportEnd(full ? "the pool is full again" : "the pool has all that it needs", now);
            backoff.endOutage();
        }
    }

    private void reportEnd(String why, long now) {
        if (backoff.isOutage()) {
            events.log(Level.INFO, why + " after " + PoolClock.describe(backoff.outageNanos(now)), null);
        }
    }
}
