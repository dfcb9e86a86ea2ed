package dev.millpond.manager;

import dev.millpond.monitor.Health;
import dev.millpond.monitor.internal.PoolThreads;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pools that a reload has removed. Callers may still hold such a pool, so it stays open and shrinks to nothing
 * between uses. Once a second a thread looks at them, and closes one that had no work in that second if it is down (it
 * would retry for ever), if its kind cannot shrink, or if 1,000 others were removed after it. The thread ends when no
 * removed pool is left.
 */
final class Retirement {
    private static final long ROUND_NANOS = 1_000_000_000;
    private static final int ROUNDS_BEFORE_WARNING = 60;
    private static final int MOST_KEPT = 1_000;

    private static final class Retiree {
        final ManagedPool pool;
        final boolean canShrink;
        OptionalLong work;
        long lookedAt = System.nanoTime();
        int rounds;

        Retiree(ManagedPool pool) {
            this.pool = pool;
            this.canShrink = pool.canShrink();
            this.work = pool.workIfIdle();
        }

        boolean wasIdleAllRound() {
            long now = System.nanoTime();
            if (now - lookedAt < ROUND_NANOS) {
                return false;
            }
            OptionalLong before = work;
            work = pool.workIfIdle();
            lookedAt = now;
            boolean idle = work.isPresent() && work.equals(before);
            if (!idle && ++rounds == ROUNDS_BEFORE_WARNING) {
                String name = pool.definition().name();
                ManagedPool.LOG.log(Level.WARNING, "Pool " + name + " was removed, but is still in use");
            }
            return idle;
        }
    }

    // Written under this object's lock. A pool that has left the list is being closed, or is back in service.
    private final List<Retiree> retirees = new CopyOnWriteArrayList<>();
    private @Nullable Thread thread;

    synchronized void add(ManagedPool pool) {
        pool.keepNothingIdle();
        retirees.add(new Retiree(pool));
        if (thread == null) {
            Thread started = PoolThreads.daemon("millpond-retirement", this::run);
            started.start();
            thread = started;
        }
    }

    List<ManagedPool> pools() {
        return retirees.stream().map(retiree -> retiree.pool).toList();
    }

    /** Takes back the pool of this name if it can serve by this definition, so that handles to it stay good. */
    synchronized Optional<ManagedPool> recall(PoolDefinition definition) {
        for (Retiree retiree : retirees) {
            if (retiree.pool.definition().name().equals(definition.name()) && fits(retiree.pool, definition)) {
                retirees.remove(retiree);
                return Optional.of(retiree.pool);
            }
        }
        return Optional.empty();
    }

    private static boolean fits(ManagedPool pool, PoolDefinition definition) {
        try {
            pool.checkChange(definition);
            return true;
        } catch (IllegalArgumentException different) {
            return false;
        }
    }

    /** Hands over the pools still open, and waits for any that is being closed. An interrupt is kept for later. */
    List<ManagedPool> stop() {
        List<ManagedPool> left;
        Thread last;
        synchronized (this) {
            left = pools();
            retirees.clear();
            last = thread;
            notifyAll();
        }
        if (last != null) {
            Closing.join(last);
        }
        return left;
    }

    private void run() {
        for (List<ManagedPool> idle = awaitIdle(); !idle.isEmpty(); idle = awaitIdle()) {
            Closing.closeAll(idle);
        }
    }

    /** Returns the next pools to close, or none when the thread should end. */
    private synchronized List<ManagedPool> awaitIdle() {
        while (!retirees.isEmpty()) {
            List<Retiree> idle = new ArrayList<>();
            int surplus = retirees.size() - MOST_KEPT;
            for (Retiree retiree : retirees) {
                boolean costly = surplus-- > 0
                        || !retiree.canShrink
                        || retiree.pool.pool().health() == Health.DOWN;
                if (retiree.wasIdleAllRound() && costly) {
                    idle.add(retiree);
                }
            }
            if (!idle.isEmpty()) {
                retirees.removeAll(idle);
                return idle.stream().map(retiree -> retiree.pool).toList();
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, ROUND_NANOS);
            } catch (InterruptedException ignored) {
                // Ending now would leave the pools open.
            }
        }
        thread = null;
        return List.of();
    }
}
