package dev.millpond.pool.internal.slot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** A pool's slots, and the lock-free search for an idle one. Slots are added and removed under the engine's lock. */
public class SlotTable<S extends Slot<?>> extends Gate implements Iterable<S> {
    /** The lowest slots are always searched, so that a small pool's returns write no flag. */
    private static final int UNFLAGGED = 16;

    /** Slots for each flag. A search reads a cache line for each slot of a flagged group. */
    private static final int GROUP = 4;

    private static final int HINTS = Integer.highestOneBit(
            Math.min(1024, Math.max(64, 4 * Runtime.getRuntime().availableProcessors())));

    /** Groups past this many share flags, which only costs searches time. */
    private static final int MOST_GROUPS = 4096;

    /**
     * The slot that all hints name, while they do, which spares a borrower two arrays. It is as racy as they are. Only the
     * engine sets it; a thread that gives back another slot clears it.
     */
    private @Nullable S common;

    /**
     * The first of the {@link Waiters}. A returner makes its slot idle and then reads this; a borrower writes it and then
     * searches. So one of the two always sees the other, and no wake-up is lost.
     */
    volatile @Nullable Waiter<?> head;

    /**
     * By index, with holes. A change is made in place and then published by writing this field again. A search that misses it
     * goes on to the lock, and a slot that has been removed cannot be lent.
     */
    private volatile @Nullable S[] slots = newArray(0);

    /**
     * By thread id, the index that the thread last gave back. Racy: a wrong hint costs only a search. All threads share one
     * until there is a second slot, which keeps a thousand keys of one slot each on fewer pages of memory.
     */
    private int[] hints = new int[1];

    /**
     * One bit for each group of slots past the lowest: whether it may hold a lendable one, so that a search of a large pool
     * skips the rest. Whoever makes a slot lendable sets the flag afterwards; whoever clears it looks again afterwards.
     */
    private final AtomicLongArray mayHaveIdle;

    /** Where {@link #lendInTurn} looks first. */
    private volatile int turn;

    public final LabelRecord labels = new LabelRecord();

    // Guarded by the engine's lock.
    private final BitSet used = new BitSet();
    private int size;
    private int commonHint;

    public SlotTable(int expectedMax) {
        int groups = Math.min(MOST_GROUPS, Math.max(128, expectedMax / GROUP));
        this.mayHaveIdle = new AtomicLongArray(Integer.highestOneBit(2 * groups - 1) / Long.SIZE);
    }

    @SuppressWarnings("unchecked")
    private static <S extends Slot<?>> @Nullable S[] newArray(int length) {
        return (@Nullable S[]) new Slot<?>[length];
    }

    private static int hintIndex(int[] hints, Thread thread) {
        return (int) thread.getId() & (hints.length - 1);
    }

    private @Nullable S hinted(Thread thread) {
        int[] all = hints;
        return get(all[hintIndex(all, thread)]);
    }

    /** Lends the thread the slot that it last gave back, if that is free, and needs no screening unless the caller will do it. */
    public @Nullable S lendHinted(Thread thread, boolean willScreen) {
        S slot = common;
        if (slot == null) {
            slot = hinted(thread);
        }
        return slot != null && (willScreen || !slot.screens) && slot.tryLendTo(thread) ? slot : null;
    }

    /** Lends the lowest lendable slot, so that the high ones go cold; with screening as in {@link #lendHinted}. */
    public @Nullable S lendLowest(@Nullable Thread thread, boolean willScreen) {
        @Nullable S[] all = slots;
        S slot = lendAmong(all, 0, UNFLAGGED, thread, willScreen);
        for (int group = UNFLAGGED / GROUP; slot == null && group * GROUP < all.length; group++) {
            long flags = mayHaveIdle.get(wordOf(group)) >>> group;
            if (flags == 0) {
                group |= Long.SIZE - 1;
            } else {
                group += Long.numberOfTrailingZeros(flags);
                slot = lendAmong(all, group * GROUP, GROUP, thread, willScreen);
                if (slot == null && refresh(group)) {
                    slot = lendAmong(slots, group * GROUP, GROUP, thread, willScreen);
                }
            }
        }
        return slot;
    }

    /** Returns false only if no slot is lendable; for a large pool it does not look. */
    public boolean mayHaveLendable() {
        @Nullable S[] all = slots;
        for (int i = 0; i < all.length; i++) {
            S slot = all[i];
            if (i == UNFLAGGED || (slot != null && slot.isLendable())) {
                return true;
            }
        }
        return false;
    }

    /** Lends the next lendable slot after the one lent last. */
    public @Nullable S lendInTurn(@Nullable Thread thread) {
        @Nullable S[] all = slots;
        int first = turn;
        for (int step = 0; step < all.length; step++) {
            S slot = all[(first + step) % all.length];
            if (slot != null && slot.tryLendTo(thread)) {
                turn = slot.index + 1;
                return slot;
            }
        }
        return null;
    }

    /** Lends a slot with this label, or else one with none, or else the next in turn, whose label is probably the oldest. */
    public @Nullable S lendLabelled(@Nullable Thread thread, @Nullable Object label) {
        // The thread's last one first: its server's process is likely to be on the same core.
        S own = thread == null ? null : hinted(thread);
        boolean fits = own != null && Objects.equals(own.label, label);
        if (own != null && (fits || !labels.pays()) && own.tryLendTo(thread)) {
            labels.note(fits);
            return own;
        }
        S blank = null;
        for (S slot : slots) {
            if (slot != null && slot.isLendable()) {
                Object has = slot.label;
                if (Objects.equals(has, label) && slot.tryLendTo(thread)) {
                    labels.note(true);
                    return slot;
                }
                blank = blank == null && has == null ? slot : blank;
            }
        }
        S other = blank != null && blank.tryLendTo(thread) ? blank : lendInTurn(thread);
        if (other != null) {
            labels.note(false);
        }
        return other;
    }

    /** Returns the lowest lendable slot, without lending it. */
    @Nullable
    S firstLendable() {
        for (S slot : slots) {
            if (slot != null && slot.isLendable()) {
                return slot;
            }
        }
        return null;
    }

    /** Returns the slot whose turn it is, if that is idle and waits only for a check. */
    public @Nullable S suspectInTurn() {
        @Nullable S[] all = slots;
        int first = turn;
        for (int step = 0; step < all.length; step++) {
            S slot = all[(first + step) % all.length];
            if (slot != null && slot.state() == SlotState.IDLE && !slot.has(SlotState.OVER_LIMIT)) {
                return slot.has(SlotState.SUSPECT) ? slot : null;
            }
        }
        return null;
    }

    private @Nullable S lendAmong(
            @Nullable S[] all, int first, int count, @Nullable Thread thread, boolean willScreen) {
        for (int i = first, end = Math.min(all.length, first + count); i < end; i++) {
            S slot = all[i];
            // The volatile read orders this search after a waiter's joining the queue.
            if (slot != null && slot.isLendable() && (willScreen || !slot.screens) && slot.tryLendTo(thread)) {
                return slot;
            }
        }
        return null;
    }

    /** Returns the word that holds a group's flag. A shift by the group finds the bit, as shifts count modulo 64. */
    private int wordOf(int group) {
        return (group / Long.SIZE) & (mayHaveIdle.length() - 1);
    }

    private void setFlag(int group, boolean on) {
        long bit = 1L << group;
        long word = mayHaveIdle.get(wordOf(group));
        while (((word & bit) != 0) != on && !mayHaveIdle.compareAndSet(wordOf(group), word, word ^ bit)) {
            word = mayHaveIdle.get(wordOf(group));
        }
    }

    /** Clears a group's flag, and sets it again if a slot that shares it is lendable after all. */
    private boolean refresh(int group) {
        setFlag(group, false);
        @Nullable S[] all = slots;
        int flags = mayHaveIdle.length() * Long.SIZE;
        for (int start = group % flags * GROUP; start < all.length; start += flags * GROUP) {
            for (int i = start, end = Math.min(all.length, start + GROUP); i < end; i++) {
                S slot = all[i];
                if (slot != null && slot.isLendable()) {
                    setFlag(group, true);
                    return true;
                }
            }
        }
        return false;
    }

    /** Lets searches find a slot that has just become lendable. */
    public void announce(Slot<?> slot) {
        if (slot.index >= UNFLAGGED) {
            setFlag(slot.index / GROUP, true);
        }
    }

    /** Sends the thread's next borrow to this slot. */
    void hint(Thread thread, Slot<?> slot) {
        if (slot != common) {
            int[] all = hints;
            int at = hintIndex(all, thread);
            if (all[at] != slot.index) {
                all[at] = slot.index;
            }
            if (common != null) {
                common = null;
            }
        }
    }

    /** Points all threads at one recently used slot; they spread out again only as far as they collide. */
    public void gatherHints() {
        if (common != null) {
            return;
        }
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
        common = get(commonHint);
    }

    public int size() {
        return size;
    }

    int freeIndex() {
        return used.nextClearBit(0);
    }

    public void add(S slot) {
        if (slot.index > 0 && hints.length == 1) {
            hints = new int[HINTS];
        }
        @Nullable S[] all = slot.index < slots.length ? slots : Arrays.copyOf(slots, slot.index + 1 + slot.index / 4);
        used.set(slot.index);
        all[slot.index] = slot;
        slots = all;
        size++;
    }

    public void remove(S slot) {
        @Nullable S[] all = slots;
        common = null;
        all[slot.index] = null;
        size--;
        used.clear(slot.index);
        slots = used.length() <= all.length / 2 ? Arrays.copyOf(all, used.length()) : all;
    }

    public @Nullable S get(int index) {
        @Nullable S[] all = slots;
        return index >= 0 && index < all.length ? all[index] : null;
    }

    public boolean contains(Slot<?> slot) {
        return get(slot.index) == slot;
    }

    /** Walks the slots in place, lowest first. It needs no lock, and the slot in hand may be removed. */
    @Override
    public Iterator<S> iterator() {
        @Nullable S[] all = slots;
        return new Iterator<>() {
            private int index;
            private @Nullable S next;

            @Override
            public boolean hasNext() {
                while (next == null && index < all.length) {
                    next = all[index++];
                }
                return next != null;
            }

            @Override
            public S next() {
                S slot = hasNext() ? next : null;
                if (slot == null) {
                    throw new NoSuchElementException();
                }
                next = null;
                return slot;
            }
        };
    }

    /** Returns a copy of the slots, lowest first. */
    public List<S> all() {
        List<S> all = new ArrayList<>();
        forEach(all::add);
        return all;
    }

    /** Finishes what an error left half done. */
    public void recover() {
        used.clear();
        forEach(slot -> used.set(slot.index));
    }
}
