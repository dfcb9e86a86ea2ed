package dev.millpond.pool.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An engine's slots, and the lock-free search for an idle one. Slots are added and removed under the engine's lock. */
final class SlotTable<T> {
    private static final int GROUP = 16;
    private static final int MOST_HINTS = 1024;

    /** Groups past this many share flags, which only costs searches time. */
    private static final int MOST_GROUPS = 1024;

    private static final VarHandle FLAG = MethodHandles.arrayElementVarHandle(boolean[].class);

    /** By index, with holes; copied on write. */
    private volatile @Nullable Slot<T>[] slots = newArray(0);

    /** By thread id, the index that the thread last gave back. Racy: a wrong hint costs only a search. */
    private final int[] hints;

    /**
     * For each group of slots past the first, whether it may hold a lendable one, so that a search of a large pool
     * skips the rest. Whoever makes a slot lendable sets the flag afterwards; whoever clears it looks again afterwards.
     */
    private final boolean[] mayHaveIdle;

    private final AtomicInteger turn = new AtomicInteger();

    // Guarded by the engine's lock.
    private final BitSet used = new BitSet();
    private int size;
    private int commonHint;

    SlotTable(int expectedMax) {
        int threads = 4 * Runtime.getRuntime().availableProcessors();
        this.hints = new int[Integer.highestOneBit(Math.min(MOST_HINTS, Math.max(64, threads)))];
        int groups = Math.min(MOST_GROUPS, Math.max(64, expectedMax / GROUP));
        this.mayHaveIdle = new boolean[Integer.highestOneBit(2 * groups - 1)];
    }

    @SuppressWarnings("unchecked")
    private static <T> @Nullable Slot<T>[] newArray(int length) {
        return (@Nullable Slot<T>[]) new Slot<?>[length];
    }

    private int hintIndex(Thread thread) {
        return (int) thread.getId() & (hints.length - 1);
    }

    /** Lends the thread the slot that it last gave back, if that is free. */
    @Nullable
    Slot<T> lendHinted(Thread thread) {
        @Nullable Slot<T>[] all = slots;
        int index = hints[hintIndex(thread)];
        Slot<T> slot = index < all.length ? all[index] : null;
        return slot != null && slot.tryLendTo(thread) ? slot : null;
    }

    /** Lends the lowest lendable slot, so that the high ones go cold. */
    @Nullable
    Slot<T> lendLowest(Thread thread) {
        @Nullable Slot<T>[] all = slots;
        Slot<T> slot = lendInGroup(all, 0, thread);
        for (int group = 1; slot == null && group * GROUP < all.length; group++) {
            int flag = flagOf(group);
            if ((boolean) FLAG.getVolatile(mayHaveIdle, flag)) {
                slot = lendInGroup(all, group, thread);
                if (slot == null && refresh(flag)) {
                    slot = lendInGroup(slots, group, thread);
                }
            }
        }
        return slot;
    }

    /** Returns false only if no slot is lendable; for a large pool it does not look. */
    boolean mayHaveLendable() {
        @Nullable Slot<T>[] all = slots;
        for (int i = 0; i < all.length; i++) {
            Slot<T> slot = all[i];
            if (i == GROUP || (slot != null && slot.isLendable())) {
                return true;
            }
        }
        return false;
    }

    /** Lends the next lendable slot after the one lent last. */
    @Nullable
    Slot<T> lendInTurn(Thread thread) {
        @Nullable Slot<T>[] all = slots;
        int first = turn.get();
        for (int step = 0; step < all.length; step++) {
            Slot<T> slot = all[(first + step) % all.length];
            if (slot != null && slot.tryLendTo(thread)) {
                turn.setRelease(slot.index + 1);
                return slot;
            }
        }
        return null;
    }

    /** Returns the slot whose turn it is, if that is idle and waits only for a check. */
    @Nullable
    Slot<T> suspectInTurn() {
        @Nullable Slot<T>[] all = slots;
        int first = turn.get();
        for (int step = 0; step < all.length; step++) {
            Slot<T> slot = all[(first + step) % all.length];
            if (slot != null && slot.state() == SlotState.IDLE && !slot.has(SlotState.BENCHED)) {
                return slot.has(SlotState.SUSPECT) ? slot : null;
            }
        }
        return null;
    }

    private @Nullable Slot<T> lendInGroup(@Nullable Slot<T>[] all, int group, Thread thread) {
        for (int i = group * GROUP, end = Math.min(all.length, i + GROUP); i < end; i++) {
            Slot<T> slot = all[i];
            // The volatile read orders this search after a waiter's joining the queue.
            if (slot != null && slot.isLendable() && slot.tryLendTo(thread)) {
                return slot;
            }
        }
        return null;
    }

    private int flagOf(int group) {
        return group & (mayHaveIdle.length - 1);
    }

    /** Clears a flag, and sets it again if one of its slots is lendable after all. */
    private boolean refresh(int flag) {
        FLAG.setVolatile(mayHaveIdle, flag, false);
        @Nullable Slot<T>[] all = slots;
        for (int start = flag * GROUP; start < all.length; start += mayHaveIdle.length * GROUP) {
            for (int i = start, end = Math.min(all.length, start + GROUP); i < end; i++) {
                Slot<T> slot = all[i];
                if (slot != null && slot.isLendable()) {
                    FLAG.setVolatile(mayHaveIdle, flag, true);
                    return true;
                }
            }
        }
        return false;
    }

    /** Lets searches find a slot that has just become lendable. */
    void announce(Slot<T> slot) {
        if (slot.index >= GROUP) {
            int flag = flagOf(slot.index / GROUP);
            if (!(boolean) FLAG.getVolatile(mayHaveIdle, flag)) {
                FLAG.setVolatile(mayHaveIdle, flag, true);
            }
        }
    }

    /** Sends the thread's next borrow to this slot. */
    void hint(Thread thread, Slot<T> slot) {
        int at = hintIndex(thread);
        if (hints[at] != slot.index) {
            hints[at] = slot.index;
        }
    }

    /** Points all threads at one recently used slot; they spread out again only as far as they collide. */
    void gatherHints() {
        int lowest = Integer.MAX_VALUE;
        for (int hint : hints) {
            if (hint != commonHint) {
                lowest = Math.min(lowest, hint);
            }
        }
        if (lowest != Integer.MAX_VALUE) {
            commonHint = lowest;
            Arrays.fill(hints, lowest);
        }
    }

    int size() {
        return size;
    }

    int freeIndex() {
        return used.nextClearBit(0);
    }

    void add(Slot<T> slot) {
        used.set(slot.index);
        size++;
        publish(slot.index, slot);
    }

    void remove(Slot<T> slot) {
        used.clear(slot.index);
        size--;
        publish(slot.index, null);
    }

    boolean contains(Slot<T> slot) {
        @Nullable Slot<T>[] all = slots;
        return slot.index < all.length && all[slot.index] == slot;
    }

    private void publish(int index, @Nullable Slot<T> slot) {
        @Nullable Slot<T>[] copy = newArray(used.length());
        System.arraycopy(slots, 0, copy, 0, Math.min(slots.length, copy.length));
        if (index < copy.length) {
            copy[index] = slot;
        }
        slots = copy;
    }

    /** Returns a copy of the slots, lowest first. */
    List<Slot<T>> all() {
        List<Slot<T>> all = new ArrayList<>(size);
        for (Slot<T> slot : slots) {
            if (slot != null) {
                all.add(slot);
            }
        }
        return all;
    }
}
