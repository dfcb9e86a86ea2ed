package dev.millpond.pool.internal;

import dev.millpond.pool.PoolSettings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The total that the keys of a keyed pool share. Guarded by their host's lock.
 *
 * <p>When it is used up, a key that needs a place queues, and a resource of another key is destroyed for it. A key
 * with nothing may take from anyone, in order of waiting. A key that has something takes only cold resources, or from
 * a key that has two more, so that busy keys settle on even shares instead of trading places. Once its borrower
 * has waited a while, it takes any idle resource.
 */
final class SharedQuota implements Quota {
    private static final long COLD_NANOS = 100_000_000;
    private static final long EMPTY_KEY_MEMORY = 1_000_000_000;

    /** A search for the coldest resource stops after finding this many keys that could give one. */
    private static final int CANDIDATES = 16;

    private final int max;
    private final Consumer<Engine<?>> forget;
    private final Set<Engine<?>> owners = new LinkedHashSet<>();

    // The two queues; the first is served first. Outside feed(), they are empty unless total >= max.
    private final Set<Engine<?>> wantingFirst = new LinkedHashSet<>();
    private final Set<Engine<?>> wantingMore = new LinkedHashSet<>();

    private int total;

    /** Destructions started for the queues that have not yet freed a place. */
    private int freeing;

    /** The engine that feed() has just taken from a queue. */
    private @Nullable Engine<?> fed;

    SharedQuota(int max, Consumer<Engine<?>> forget) {
        this.max = max;
        this.forget = forget;
    }

    int total() {
        return total;
    }

    @Override
    public boolean hasRoom() {
        return total < max;
    }

    @Override
    public boolean permits(Engine<?> engine, boolean needy) {
        if (hasRoom() && (engine == fed || next() == null)) {
            fed = null;
            return true;
        }
        if (needy) {
            boolean empty = engine.stock.places() == 0;
            (empty ? wantingMore : wantingFirst).remove(engine);
            if ((empty ? wantingFirst : wantingMore).add(engine)) {
                makeRoom(engine);
            }
        }
        return false;
    }

    @Override
    public boolean stillWants(Engine<?> engine) {
        return engine.now() - engine.lastDemandAt < engine.settings().nanos(PoolSettings.IDLE_TIMEOUT);
    }

    @Override
    public void taken(Engine<?> engine) {
        total++;
        owners.add(engine);
    }

    @Override
    public void freed(Engine<?> engine) {
        total--;
        freeing = Math.max(0, freeing - 1);
        if (engine.stock.places() == 0) {
            owners.remove(engine);
        }
        feed();
    }

    private void feed() {
        for (Engine<?> next; hasRoom() && (next = next()) != null; ) {
            unqueue(next);
            fed = next;
            next.supply.plan();
            fed = null;
        }
    }

    private @Nullable Engine<?> next() {
        Set<Engine<?>> queue = wantingFirst.isEmpty() ? wantingMore : wantingFirst;
        return queue.isEmpty() ? null : queue.iterator().next();
    }

    private void unqueue(Engine<?> engine) {
        wantingFirst.remove(engine);
        wantingMore.remove(engine);
    }

    private boolean isShort() {
        return !hasRoom() && freeing < wantingFirst.size() + wantingMore.size();
    }

    private boolean mustGive(Engine<?> owner, Engine<?> taker) {
        if (taker.stock.places() > 0) {
            return owner.table.size() > taker.stock.places() + 1;
        }
        Waiter<?> own = owner.queue.head;
        Waiter<?> other = taker.queue.head;
        return owner.table.size() > 1 || own == null || (other != null && other.since - own.since <= 0);
    }

    private void makeRoom(Engine<?> taker) {
        if (!isShort()) {
            return;
        }
        Slot<?> coldest = coldestFor(taker);
        if (coldest != null && destroyIfIdle(coldest)) {
            freeing++;
            return;
        }
        for (Engine<?> owner : owners) {
            if (mustGive(owner, taker)) {
                owner.table.all().forEach(slot -> slot.watch(slot.stamp()));
            }
        }
    }

    private static <T> boolean destroyIfIdle(Slot<T> slot) {
        boolean idle = slot.tryHold(SlotState.IDLE);
        if (idle) {
            slot.engine().stock.destroy(slot, REASON, false);
        }
        return idle;
    }

    private @Nullable Slot<?> coldestFor(Engine<?> taker) {
        long now = taker.now();
        Waiter<?> first = taker.queue.head;
        boolean urgent = first != null && now - first.since >= taker.watchdog.patience();
        Slot<?> coldest = null;
        long coldestIdle = -1;
        int candidates = 0;
        List<Engine<?>> visited = new ArrayList<>();
        for (Engine<?> owner : owners) {
            if (candidates >= CANDIDATES) {
                break;
            }
            visited.add(owner);
            boolean candidate = false;
            for (Slot<?> slot : owner.table.all()) {
                long idle = slot.activity() == slot.seenActivity ? now - slot.seenAt : 0;
                if (owner.queue.head == null
                        && slot.state() == SlotState.IDLE
                        && (urgent || idle >= COLD_NANOS || mustGive(owner, taker))) {
                    candidate = true;
                    if (idle > coldestIdle) {
                        coldest = slot;
                        coldestIdle = idle;
                    }
                }
            }
            candidates += candidate ? 1 : 0;
        }
        // The next search starts with the keys that this one did not reach.
        visited.forEach(owners::remove);
        owners.addAll(visited);
        return coldest;
    }

    @Override
    public boolean claimsReturned(Engine<?> engine) {
        Engine<?> taker = next();
        boolean claimed = taker != null && isShort() && mustGive(engine, taker);
        freeing += claimed ? 1 : 0;
        return claimed;
    }

    @Override
    public void tick(Engine<?> engine, long now) {
        if (engine.gateHas(Engine.CLOSED)) {
            unqueue(engine);
            return;
        }
        boolean waiting = engine.queue.head != null;
        long unasked = now - engine.lastDemandAt;
        if (engine.supply.hasMissed() && unasked >= EMPTY_KEY_MEMORY) {
            engine.supply.forgiveDebt();
        }
        if (!waiting && !engine.supply.hasMissed()) {
            unqueue(engine);
        } else if (engine == next()) {
            makeRoom(engine);
            if (wantingMore.remove(engine)) {
                wantingMore.add(engine); // It may have its share already; a poorer key must not wait behind it.
            }
        }
        // A key that is backing off is remembered longer, or each borrower would start its retries afresh.
        long idleTimeout = engine.settings().nanos(PoolSettings.IDLE_TIMEOUT);
        long memory = engine.outage.isActive() ? idleTimeout : Math.min(idleTimeout, EMPTY_KEY_MEMORY);
        if (!waiting && unasked >= memory && engine.stock.places() + engine.calls.abandoned() == 0) {
            unqueue(engine);
            forget.accept(engine);
        }
    }
}
