package dev.millpond.pool.internal;

import dev.millpond.monitor.internal.PoolClock;
import dev.millpond.pool.RemoteFactory.Refusal;
import java.lang.System.Logger.Level;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Whether creation is failing or hanging, and when to try again. Trouble is logged once as it starts and once as it
 * ends. Guarded by the engine's lock.
 */
final class Outage {
    private static final long MILLIS = 1_000_000;
    private static final long SECONDS = 1000 * MILLIS;

    /** A server that is full or hangs up is not probed; the pool forgets it after this long without wanting more. */
    private static final long MEMORY = 5 * SECONDS;

    private final Engine<?> engine;
    private boolean active;
    private long since;
    private @Nullable Failure failure;

    /** The current back-off, without jitter; 0 when there is none. */
    private long delay;

    private long retryAt;

    /** The newest call that succeeded, or 0. Bad news from older calls is stale. */
    private long newestSuccess;

    /** Successes up to this call came before a breakage or a renewal, and so prove nothing about the login. */
    private long doubtedUpTo;

    // The back-off from a server that accepts and then hangs up. A successful creation does not end it.
    private long hangUpDelay;
    private long hungUpAt;

    Outage(Engine<?> engine) {
        this.engine = engine;
    }

    boolean isActive() {
        return active;
    }

    boolean isBusy() {
        return failure != null && failure.refusal() == Refusal.BUSY;
    }

    /** Tells whether creations may run in parallel; until one has worked, a wrong password would be tried by all. */
    boolean isProven() {
        return newestSuccess > doubtedUpTo && !active && !isHungUpOn();
    }

    void doubt() {
        doubtedUpTo = engine.calls.lastSequence();
    }

    boolean isHungUpOn() {
        return hangUpDelay > 0;
    }

    /** Tells whether to create even if nobody asks, so that the pool learns when the trouble is over. */
    boolean needsProbe() {
        return active && !isBusy();
    }

    @Nullable
    Throwable failure() {
        return failure == null ? null : failure.cause();
    }

    @Nullable
    Failure details() {
        return failure;
    }

    boolean mayTry() {
        return nanosToRetry() == 0 && engine.watchdog.mayCreate();
    }

    long nanosToRetry() {
        if (delay == 0 && hangUpDelay == 0) {
            return 0;
        }
        long now = engine.now();
        return Math.max(
                0, Math.max(delay == 0 ? 0 : retryAt - now, hangUpDelay == 0 ? 0 : hungUpAt + hangUpDelay - now));
    }

    void retryNow() {
        delay = 0;
    }

    /** Notes whether a resource that was only just created could be lent. */
    void noteFirstLending(boolean fit) {
        if (fit) {
            hangUpDelay = 0;
        } else if (!isHungUpOn()) {
            backOffFromHangUps();
        }
    }

    void noteAttempt() {
        if (isHungUpOn()) {
            backOffFromHangUps();
        }
    }

    private void backOffFromHangUps() {
        hangUpDelay = nextDelay(Refusal.UNREACHABLE, hangUpDelay);
        hungUpAt = engine.now();
    }

    void succeeded(Call<?> call) {
        newestSuccess = Math.max(newestSuccess, call.sequence);
        end("creating resources works again");
    }

    /** Returns false if the news is stale. */
    boolean failed(Call<?> call, Failure cause) {
        if (call.abandoned && call.sequence < newestSuccess) {
            return false;
        }
        boolean sameKind = failure != null && failure.refusal() == cause.refusal();
        failure = cause;
        // Creations that ran side by side fail together, and count as one.
        if (!sameKind || nanosToRetry() == 0) {
            delay = nextDelay(cause.refusal(), sameKind ? delay : 0);
            retryAt = engine.now() + delay - ThreadLocalRandom.current().nextLong(delay / 4);
        }
        begin(isBusy() ? "the server has too many clients, so the pool stops growing" : "cannot create resources");
        return true;
    }

    void hung(Call<?> call, long nanos) {
        if (call.sequence > newestSuccess) {
            failure = isBusy() ? null : failure;
            engine.supply.forgiveDebt();
            begin("creating a resource has taken " + PoolClock.describe(nanos) + ", so another attempt starts");
        }
    }

    /** Ends trouble that no creation will come to end. */
    void tick(long now) {
        if (now - hungUpAt >= MEMORY) {
            hangUpDelay = 0;
        }
        if (active && engine.table.size() >= engine.sizer.ceiling()) {
            end("the pool is full again");
        } else if (isBusy() && engine.supply.creating() == 0 && now - retryAt >= MEMORY) {
            end("the pool has all that it needs");
        }
    }

    private static long nextDelay(Refusal refusal, long last) {
        return switch (refusal) {
            case UNREACHABLE -> doubled(last, 50 * MILLIS, 800 * MILLIS);
            case BUSY -> doubled(last, 200 * MILLIS, SECONDS);
            case CREDENTIALS -> doubled(last, 5 * SECONDS, 120 * SECONDS);
        };
    }

    private static long doubled(long last, long first, long most) {
        return Math.min(most, Math.max(first, 2 * last));
    }

    private void begin(String what) {
        if (!active) {
            active = true;
            since = engine.now();
            engine.host.events.log(Level.WARNING, what, failure());
            if (!isBusy()) {
                engine.inspector.sweep();
            }
        }
    }

    private void end(String why) {
        if (active) {
            engine.host.events.log(Level.INFO, why + " after " + PoolClock.describe(engine.now() - since), null);
        }
        active = false;
        failure = null;
        delay = 0;
    }
}
