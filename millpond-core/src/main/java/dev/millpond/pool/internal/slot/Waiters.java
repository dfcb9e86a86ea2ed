package dev.millpond.pool.internal.slot;

import dev.millpond.monitor.internal.Watched;
import dev.millpond.pool.internal.slot.Waiter.Patience;
import dev.millpond.pool.internal.slot.Waiter.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The borrowers that wait, in the queues of their {@link Lanes}, and the hand-over of slots to them. But for {@link
 * #joinCrowd}, it needs the engine's lock.
 *
 * <p>While the first waiter is young, an idle slot only signals it, and a running thread may take the slot first, which
 * saves a context switch. After that the gate sends newcomers to the queue, and slots are handed to waiters in order.
 *
 * <p>Virtual threads that block on a lock get it one at a time, each after all other runnable ones, and a timer is half the
 * cost of their wait. So borrowers behind a crowd join through {@link Arrivals} and are <i>watched</i>: they set no timer, and
 * the ticks, 10 ms apart, time them out. All that are watched have one timeout, so their deadlines come in the queue's order.
 * The ticks also time out asynchronous borrowers, whose deadlines come in any order.
 */
public final class Waiters<T> {
    static final long OVERTAKING_NANOS = 1_000_000;

    /** How long a rotating pool waits for a check before it skips that resource's turn. */
    private static final long TURN_NANOS = 50_000_000;

    /** The arrivals are open only while this many wait, so nobody in them misses an idle slot or a tick. */
    static final int CROWD = 256;

    /** Beside a shorter timeout, a tick's lateness would show. */
    private static final long SHORTEST_WATCHED_NANOS = 50 * Watched.URGENT_TICK;

    /** How far behind the first waiter one with the right label is looked for, and how often a waiter is passed over. */
    private static final int LABEL_REACH = 16;

    private static final int MOST_PASSED_OVER = 8;

    private static final Comparator<Waiter<?>> BY_DEADLINE = (a, b) -> {
        int order = Long.signum(a.since - b.since + (a.timeoutNanos - b.timeoutNanos));
        return order != 0 ? order : Long.compare(a.sequence, b.sequence);
    };

    public final Lanes<T> lanes;

    private final SlotTable<? extends Slot<T>> table;

    private final Arrivals<T> arrivals = new Arrivals<>();

    /** How many in the queue are watched. */
    private int watched;

    /** The asynchronous waiters, or null if there has been none. */
    @Nullable
    TreeSet<Waiter<T>> deadlines;

    private long sequence;

    public Waiters(SlotTable<? extends Slot<T>> table, Terms terms) {
        this.lanes = new Lanes<>(terms);
        this.table = table;
    }

    /** Joins without the lock, if there is a crowd of such borrowers. */
    public boolean joinCrowd(Waiter<T> waiter) {
        waiter.watched = waiter.patience == Patience.FULL && !waiter.keepsPlace && waiter.thread != null;
        if (waiter.watched && arrivals.offer(waiter)) {
            return true;
        }
        waiter.watched = false;
        return false;
    }

    /** Lets borrowers with this timeout {@link #joinCrowd}, if there is one. */
    public void openArrivals(long timeoutNanos) {
        if (size() >= CROWD && timeoutNanos >= SHORTEST_WATCHED_NANOS) {
            if (watched == 0 && timeoutNanos != arrivals.timeoutNanos()) {
                closeArrivals();
            }
            if (watched == 0 || timeoutNanos == arrivals.timeoutNanos()) {
                arrivals.open(timeoutNanos);
            }
        }
    }

    /** Queues those that have joined without the lock. */
    public void admitArrivals() {
        for (Waiter<T> waiter; (waiter = arrivals.first()) != null; arrivals.dropFirst()) {
            if (!waiter.isQueued()) { // Or else an error stopped this loop half way.
                waiter.joinedAt = waiter.since;
                lanes.of(waiter).insert(waiter, null);
                watched++;
            }
        }
    }

    /** Queues those that have joined without the lock, and makes all others take it. */
    public void closeArrivals() {
        while (!arrivals.tryClose()) {
            admitArrivals();
        }
    }

    /** Tells whether workloads or labels decide who is next. */
    public boolean areChosen() {
        return lanes.areCounted() || (table.gateHas(Gate.LABELLED) && table.labels.pays());
    }

    /** Tells whether newcomers must queue, and not search for themselves. */
    public boolean forbidOvertaking(long now) {
        Waiter<T> head = head();
        return lanes.areCounted() || (head != null && (head.isDue(now) || areChosen()));
    }

    /** Returns the waiter that has waited longest. */
    public @Nullable Waiter<T> head() {
        return lanes.oldest();
    }

    /** Returns the first waiter in this one's queue, if it waits for more than a check and its time is up. */
    public @Nullable Waiter<T> firstTimedOut(Waiter<T> sibling, long now) {
        Waiter<T> first = lanes.of(sibling).queue.first();
        return first != null && isTimedOut(first, now) ? first : null;
    }

    private static boolean isTimedOut(Waiter<?> waiter, long now) {
        return waiter.patience != Patience.CHECK_ONLY && waiter.nanosLeft(now) <= 0;
    }

    /** Returns the waiters whose time is up, and that have no timer of their own. */
    public List<Waiter<T>> unwokenTimedOut(long now) {
        admitArrivals();
        if (watched == 0 && (deadlines == null || deadlines.isEmpty())) {
            return List.of();
        }
        List<Waiter<T>> late = new ArrayList<>();
        for (Lane<T> lane : lanes.all()) {
            for (Waiter<T> waiter = lane.queue.first();
                    waiter != null && late.size() < watched;
                    waiter = waiter.link.next()) {
                if (waiter.watched) {
                    if (!isTimedOut(waiter, now)) {
                        break;
                    }
                    late.add(waiter);
                }
            }
        }
        if (deadlines != null) {
            deadlines.stream().takeWhile(waiter -> waiter.nanosLeft(now) <= 0).forEach(late::add);
        }
        return late;
    }

    public int size() {
        return lanes.waiting();
    }

    /** Returns all that wait. Nobody joins behind them without the lock. */
    public List<Waiter<T>> all() {
        closeArrivals();
        List<Waiter<T>> all = new ArrayList<>();
        lanes.all().forEach(lane -> all.addAll(lane.queue.toList()));
        return all;
    }

    public void add(Waiter<T> waiter, long now) {
        admitArrivals();
        waiter.joinedAt = now;
        Lane<T> lane = lanes.of(waiter);
        lane.insert(waiter, waiter.keepsPlace ? lane.queue.first() : null);
        keepDeadline(waiter);
        publishHead();
    }

    private void keepDeadline(Waiter<T> waiter) {
        if (waiter.thread == null) {
            deadlines = deadlines != null ? deadlines : new TreeSet<>(BY_DEADLINE);
            waiter.sequence = ++sequence;
            deadlines.add(waiter);
        }
    }

    /** Removes a waiter, if it is still in the queue. */
    public void remove(Waiter<T> waiter) {
        if (waiter.watched && !waiter.isQueued()) {
            admitArrivals();
        }
        boolean wasWatched = waiter.watched && waiter.isQueued();
        waiter.link.remove();
        watched -= wasWatched ? 1 : 0;
        if (waiter.thread == null && deadlines != null) {
            deadlines.remove(waiter);
        }
        if (size() < CROWD) {
            closeArrivals();
        }
        publishHead();
    }

    private void publishHead() {
        Waiter<T> first = head();
        if (first != table.head) { // Every returner reads this cache line.
            table.head = first;
        }
    }

    public void turnAway(Waiter<T> waiter, Verdict verdict, @Nullable Shortage shortage) {
        if (shortage != null) {
            Tally tally = lanes.of(waiter).tally;
            tally.timeouts += verdict == Verdict.TIMED_OUT ? 1 : 0;
            tally.refused += verdict == Verdict.TIMED_OUT ? 0 : 1;
            tally.shed += verdict == Verdict.SHED ? 1 : 0;
        }
        waiter.shortage = shortage;
        waiter.verdict = verdict;
        dismiss(waiter);
    }

    private void dismiss(Waiter<T> waiter) {
        Waiter.Callback callback = waiter.callback;
        boolean wakesByItself = waiter.verdict == Verdict.TIMED_OUT && !waiter.watched;
        if (callback != null) {
            callback.answered(waiter.slot != null);
        } else if (waiter.thread != Thread.currentThread() && !wakesByItself) {
            LockSupport.unpark(waiter.thread);
        }
        remove(waiter);
    }

    /**
     * Hands idle slots to the waiters that are due or running, or to all if {@code atOnce}, and signals the next.
     *
     * @return how long those that it served have waited, in all
     */
    public long serve(boolean rotating, boolean atOnce, long now) {
        boolean byLabel = !rotating && table.gateHas(Gate.LABELLED);
        long waited = 0;
        for (Waiter<T> waiter; (waiter = lanes.next(now)) != null; ) {
            if (waiter.gone) {
                remove(waiter);
            } else if (!atOnce && !waiter.isDue(now) && waiter.thread != Thread.currentThread()) {
                if (table.mayHaveLendable()) {
                    waiter.signal();
                }
                break;
            } else {
                Waiter<T> chosen = byLabel ? chooseByLabel(waiter) : waiter;
                if (chosen == null || awaitsItsTurn(chosen, now) || !lend(chosen, rotating, byLabel, now)) {
                    break;
                }
                waited += now - chosen.joinedAt;
            }
        }
        return waited;
    }

    /** Returns a waiter near the front of the first one's queue for which an idle slot has the label, or else the first; null if no slot is idle. */
    private @Nullable Waiter<T> chooseByLabel(Waiter<T> first) {
        Slot<T> idle = table.firstLendable();
        // Nobody has been passed over more often than those ahead of it.
        if (idle == null || first.passedOver >= MOST_PASSED_OVER) {
            return idle == null ? null : first;
        }
        Waiter<T> match = first;
        for (int i = 0; match != null && i < LABEL_REACH; i++, match = match.link.next()) {
            if (!match.gone && Objects.equals(match.request.label(), idle.label)) {
                for (Waiter<T> passed = first; passed != match && passed != null; passed = passed.link.next()) {
                    passed.passedOver++;
                }
                return match;
            }
        }
        return first;
    }

    private boolean awaitsItsTurn(Waiter<T> waiter, long now) {
        Slot<T> slot = waiter.inTurn;
        return slot != null
                && slot.state() == Slot.POOL_OWNED
                && table.contains(slot)
                && now - waiter.since < TURN_NANOS;
    }

    private boolean lend(Waiter<T> waiter, boolean rotating, boolean byLabel, long now) {
        Slot<T> slot = rotating
                ? table.lendInTurn(waiter.thread)
                : byLabel
                        ? table.lendLabelled(waiter.thread, waiter.request.label())
                        : table.lendLowest(waiter.thread, true);
        if (slot == null) {
            return false;
        }
        // No call comes between the lending and these writes, so no error can lose the slot.
        waiter.slot = slot;
        if (waiter.gone) {
            slot.dropped = Slot.ANY_LEASE;
        }
        if (lanes.areCounted()) {
            Lane<T> lane = lanes.of(waiter);
            slot.charge(lane);
            lane.servedAt = now;
            lane.tally.borrows++;
            lane.tally.waitNanos += now - waiter.joinedAt;
        }
        slot.noteActivity(now);
        dismiss(waiter);
        return true;
    }

    /** Finishes what an error left half done. */
    public void recover() {
        deadlines = null;
        lanes.recount(table);
        for (Waiter<T> waiter : all()) {
            if (waiter.isAnswered() || waiter.gone) {
                dismiss(waiter);
            } else {
                keepDeadline(waiter);
            }
        }
        publishHead();
    }
}
