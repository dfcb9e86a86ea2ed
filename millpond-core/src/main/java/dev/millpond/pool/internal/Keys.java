package dev.millpond.pool.internal;

import dev.millpond.pool.internal.slot.Gate;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A keyed pool's lenders, by key. Thread-safe. */
final class Keys<K, T> {
    /** With this many shortcuts for each key, about nine keys in ten get one. */
    private static final int SHORTCUTS_PER_KEY = 4;

    private static final int FEWEST_SHORTCUTS = 16;

    /** May briefly hold the lender of a forgotten key, which is closed; a borrower that meets one starts another. */
    private final ConcurrentHashMap<K, Lender<T>> lenders = new ConcurrentHashMap<>();

    /**
     * Some of those lenders, by their key's hash. Among many keys, going straight to one saves the cache miss on the map's
     * node. No lender takes a shortcut from another, so two busy keys never fight over one. A larger array starts empty.
     */
    private volatile AtomicReferenceArray<@Nullable Lender<T>> shortcuts = new AtomicReferenceArray<>(FEWEST_SHORTCUTS);

    private static int indexOf(int hash, AtomicReferenceArray<?> shortcuts) {
        return (hash ^ (hash >>> 16)) & (shortcuts.length() - 1);
    }

    private static boolean isInUse(Lender<?> lender) {
        return !lender.gateHas(Gate.CLOSED | Gate.EVICTED);
    }

    /** Returns the key's lender, unless that is closed or evicted. */
    @Nullable
    Lender<T> inUse(K key) {
        AtomicReferenceArray<@Nullable Lender<T>> all = shortcuts;
        int hash = key.hashCode();
        Lender<T> lender = all.get(indexOf(hash, all));
        return lender != null && lender.keyHash == hash && Objects.equals(key, lender.key) && isInUse(lender)
                ? lender
                : lookUp(key);
    }

    private @Nullable Lender<T> lookUp(K key) {
        Lender<T> lender = lenders.get(key);
        if (lender == null || !isInUse(lender)) {
            return null;
        }
        AtomicReferenceArray<@Nullable Lender<T>> all = shortcuts;
        int index = indexOf(lender.keyHash, all);
        // A lender closes before it is forgotten, so this or forget() removes the shortcut.
        if (all.get(index) == null && all.compareAndSet(index, null, lender) && lender.gateHas(Gate.CLOSED)) {
            all.compareAndSet(index, lender, null);
        }
        return lender;
    }

    /** Returns the key's lender, even if it is evicted, unless it is closed. */
    @Nullable
    Lender<T> unclosed(K key) {
        Lender<T> lender = lenders.get(key);
        return lender == null || lender.gateHas(Gate.CLOSED) ? null : lender;
    }

    /** Starts this lender for the key, unless another has been started meanwhile, and returns the one in charge. */
    Lender<T> start(K key, Lender<T> fresh) {
        int wanted = SHORTCUTS_PER_KEY * (lenders.size() + 1);
        if (shortcuts.length() < wanted) {
            shortcuts = new AtomicReferenceArray<>(Integer.highestOneBit(2 * wanted));
        }
        return lenders.compute(key, (same, present) -> {
            if (present != null && !present.gateHas(Gate.CLOSED)) {
                return present;
            }
            fresh.entries().start();
            return fresh;
        });
    }

    /** Drops the key's lender if it is closed, and any closed one that has its shortcut. */
    void forget(K key) {
        lenders.computeIfPresent(key, (same, lender) -> lender.gateHas(Gate.CLOSED) ? null : lender);
        AtomicReferenceArray<@Nullable Lender<T>> all = shortcuts;
        int index = indexOf(key.hashCode(), all);
        Lender<T> lender = all.get(index);
        if (lender != null && lender.gateHas(Gate.CLOSED)) {
            all.compareAndSet(index, lender, null);
        }
    }

    /** Drops all lenders, once they have closed. */
    void clear() {
        lenders.clear();
        shortcuts = new AtomicReferenceArray<>(FEWEST_SHORTCUTS);
    }

    /** Returns the keys that are in use. */
    Stream<K> stream() {
        return lenders.entrySet().stream()
                .filter(each -> isInUse(each.getValue()))
                .map(Map.Entry::getKey);
    }
}
