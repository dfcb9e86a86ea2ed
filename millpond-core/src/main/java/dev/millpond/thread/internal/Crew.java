package dev.millpond.thread.internal;

import dev.millpond.thread.internal.Worker.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

/**
 * The pool's workers: who is awake, who is woken next, and when one more is needed.
 *
 * <p>A worker is <em>starting</em>, then awake or idle by turns, then gone. An awake worker is <em>searching</em> from
 * its wake-up until it has a task, and while it spins for one. Submitters leave a task to a searcher if there is one,
 * and otherwise call for help. No task is overlooked, because each side writes first and reads second: a submitter
 * fills a cell and then reads {@code canHelp} and the searchers; whoever ends the last search or makes {@code canHelp}
 * true then looks at the queue.
 *
 * <p>Workers and starting workers never grow past the maximum. No user code runs under the lock.
 */
final class Crew {
    /** The index of the count in {@link #searchers}, with 128 bytes of padding on each side. */
    private static final int SEARCHERS = 32;

    final Muster muster = new Muster();

    private final Parts pool;
    private final AtomicIntegerArray searchers = new AtomicIntegerArray(2 * SEARCHERS + 1);
    private final Object lock = new Object();

    // Guarded by lock.
    private final Set<Worker> workers = new LinkedHashSet<>();

    /** Most recently busy first, so that a trickle of tasks leaves the surplus idle. */
    private final Deque<Worker> idle = new ArrayDeque<>();

    private int starting;
    private int limit = 1;
    private int peakAwake;
    private boolean hiringPaused;
    private long endedByGone;
    private long completedByGone;

    // Written under lock, and only when they change, so that a busy pool shares them read-only.
    /** Whether a worker could be woken or started. */
    private volatile boolean canHelp;

    /** Whether more are awake than may be, so that they should rest instead of taking tasks. */
    private volatile boolean crowded;

    private volatile boolean stopping;

    Crew(Parts pool) {
        this.pool = pool;
    }

    /** Sees that somebody comes for a task that is in the queue. */
    void taskWaits() {
        if (!canHelp) {
            pool.supervisor.noteWait();
        } else if (!hasSearcher()) {
            callForHelp();
        }
    }

    private void lookAtQueue() {
        if (!pool.queue.isEmpty()) {
            taskWaits();
        }
    }

    private void callForHelp() {
        Worker woken = null;
        int size;
        synchronized (lock) {
            if (!canHelp || hasSearcher()) {
                return;
            }
            size = workers.size();
            if (!idle.isEmpty()) {
                woken = wakeOne();
            } else if (pool.queue.isEmpty()) {
                // The task has been taken, and the pool may even have terminated since.
                return;
            } else {
                reserve(1);
            }
            publish();
        }
        if (woken != null) {
            LockSupport.unpark(woken.thread());
            pool.supervisor.noteActivity();
        } else {
            pool.starter.start(1);
            pool.ledger.resized(size, size + 1, "tasks are waiting");
            pool.supervisor.noteWait();
        }
    }

    /** Wakes a worker for each waiting task, within the limit. */
    void wakeForQueue() {
        List<Worker> woken = new ArrayList<>();
        synchronized (lock) {
            int wanted = pool.queue.size() - searchers.get(SEARCHERS);
            while (woken.size() < wanted && !idle.isEmpty() && awake() < limit) {
                woken.add(wakeOne());
            }
            publish();
        }
        unpark(woken);
        lookAtQueue();
    }

    /** Wakes and starts workers for all waiting tasks, which then begin together. */
    void rescue(int wanted, String reason) {
        muster.hold();
        growTo(wanted, reason);
        wakeForQueue();
        synchronized (lock) {
            started(0);
        }
    }

    /** Starts workers until there are {@code wanted}, within the limit. */
    void growTo(int wanted, String reason) {
        int size;
        int more;
        synchronized (lock) {
            size = workers.size() + starting;
            more = hiringPaused || isOver() ? 0 : Math.min(wanted, limit) - size;
            if (more <= 0) {
                return;
            }
            reserve(more);
        }
        pool.starter.start(more);
        pool.ledger.resized(size, size + more, reason);
    }

    /** Counts workers as starting; the caller must start them. */
    void reserve(int count) {
        synchronized (lock) {
            starting += count;
            pool.lifecycle.threadsComing(count);
            publish();
        }
    }

    /** Gives up on workers that were starting, and starts no more until {@link #resumeHiring}. */
    void notStarted(int count) {
        synchronized (lock) {
            hiringPaused = true;
            started(count);
            publish();
        }
    }

    void resumeHiring() {
        synchronized (lock) {
            hiringPaused = false;
            publish();
        }
    }

    /** Dismisses the longest idle workers until there are only {@code wanted}, or none is idle. */
    void shrinkTo(int wanted, String reason) {
        List<Worker> dismissed;
        int size;
        synchronized (lock) {
            size = workers.size();
            dismissed = dismissIdle(size - wanted);
        }
        unpark(dismissed);
        pool.ledger.resized(size, size - dismissed.size(), reason);
        lookAtQueue();
    }

    /** Sets how many workers may be awake, from 1 to the maximum. Follow it with {@link #wakeForQueue}. */
    void limit(int count) {
        synchronized (lock) {
            limit = count;
            publish();
        }
    }

    /** Takes on a worker that was starting, or returns false if it is no longer wanted. */
    boolean enlist(Worker worker) {
        synchronized (lock) {
            started(1);
            boolean wanted = workers.size() < pool.limits.max() && !isOver();
            if (wanted) {
                workers.add(worker);
                makeIdle(worker);
                if (awake() < limit && !pool.queue.isEmpty()) {
                    wakeOne();
                }
            }
            publish();
            if (!wanted) {
                return false;
            }
        }
        lookAtQueue();
        // It may replace a worker whose crash ended a task.
        pool.admission.roomMade();
        return true;
    }

    /** Lets a worker spin, unless another is searching already. */
    boolean startSearching(Worker worker) {
        if (!worker.searching) {
            worker.searching = !hasSearcher() && searchers.compareAndSet(SEARCHERS, 0, 1);
        }
        return worker.searching;
    }

    void stopSearching(Worker worker) {
        worker.searching = false;
        if (searchers.decrementAndGet(SEARCHERS) == 0) {
            lookAtQueue();
        }
    }

    /** Makes a worker idle, or gone if it is not needed any more; it may have been woken again on return. */
    void rest(Worker worker) {
        synchronized (lock) {
            endSearch(worker);
            if (workers.size() > pool.limits.max()) {
                remove(worker);
            } else {
                makeIdle(worker);
            }
            publish();
        }
        dismissIfOver();
        lookAtQueue();
    }

    /** Removes a crashed worker, and tells whether a replacement is now counted as starting. */
    boolean crashed(Worker worker) {
        synchronized (lock) {
            endSearch(worker);
            idle.remove(worker);
            remove(worker);
            boolean replace = workers.size() + starting < pool.limits.max() && !isOver();
            reserve(replace ? 1 : 0);
            return replace;
        }
    }

    /** Follows up on the end of a worker's thread. */
    void threadEnding() {
        dismissIfOver();
        lookAtQueue();
    }

    /** Dismisses the idle workers if there will never be a task for them. */
    void dismissIfOver() {
        if (pool.lifecycle.isClosing()) {
            List<Worker> dismissed;
            synchronized (lock) {
                dismissed = dismissIdle(isOver() ? idle.size() : 0);
            }
            unpark(dismissed);
        }
    }

    /** Makes workers take no more tasks. */
    void stop() {
        synchronized (lock) {
            stopping = true;
            publish();
        }
    }

    boolean isCrowded() {
        return crowded;
    }

    boolean isStopping() {
        return stopping;
    }

    Census census() {
        synchronized (lock) {
            int busy = 0;
            long ended = endedByGone;
            long completed = completedByGone;
            for (Worker worker : workers) {
                busy += (int) (worker.turns() & 1);
                ended += worker.endedTasks();
                completed += worker.completedTasks();
            }
            return new Census(new ArrayList<>(workers), starting, awake(), busy, limit, ended, completed);
        }
    }

    /** Returns the most that were awake at once since the last call. */
    int takePeak() {
        synchronized (lock) {
            int peak = peakAwake;
            peakAwake = awake();
            return peak;
        }
    }

    private boolean hasSearcher() {
        return searchers.get(SEARCHERS) > 0;
    }

    private static void unpark(List<Worker> workers) {
        for (Worker worker : workers) {
            LockSupport.unpark(worker.thread());
        }
    }

    // The rest is called under the lock.

    private int awake() {
        return workers.size() - idle.size();
    }

    private boolean isOver() {
        return stopping || pool.queue.isDrained();
    }

    private void started(int count) {
        starting -= count;
        if (starting == 0) {
            muster.release();
        }
    }

    private void makeIdle(Worker worker) {
        worker.status = Status.IDLE;
        idle.addFirst(worker);
    }

    private Worker wakeOne() {
        Worker worker = idle.removeFirst();
        searchers.incrementAndGet(SEARCHERS);
        worker.searching = true;
        worker.status = Status.AWAKE;
        peakAwake = Math.max(peakAwake, awake());
        return worker;
    }

    private void endSearch(Worker worker) {
        if (worker.searching) {
            worker.searching = false;
            searchers.decrementAndGet(SEARCHERS);
        }
    }

    private List<Worker> dismissIdle(int count) {
        List<Worker> dismissed = new ArrayList<>();
        while (dismissed.size() < count && !idle.isEmpty()) {
            Worker worker = idle.removeLast();
            remove(worker);
            dismissed.add(worker);
        }
        publish();
        return dismissed;
    }

    private void remove(Worker worker) {
        if (workers.remove(worker)) {
            endedByGone += worker.endedTasks();
            completedByGone += worker.completedTasks();
        }
        worker.status = Status.GONE;
    }

    private void publish() {
        boolean help = !stopping && awake() < limit && (!idle.isEmpty() || (starting == 0 && !hiringPaused));
        if (canHelp != help) {
            canHelp = help;
        }
        boolean tooMany = stopping || awake() > limit;
        if (crowded != tooMany) {
            crowded = tooMany;
        }
    }
}
