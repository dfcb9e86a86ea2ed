package dev.millpond.thread.internal;

import dev.millpond.monitor.internal.Chain;
import dev.millpond.thread.internal.Worker.Status;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Who is starting, awake, idle and leaving. Guarded by the engine's lock.
 *
 * <p>A worker begins as an <em>order</em>, which is only counted. From then until its thread ends, it is in the one chain
 * that its status names: each move is a call that writes fields alone, directly followed by the write of the status.
 */
final class Workers {
    private final Signals signals;
    private final boolean virtual;
    private final Chain<Worker> starting = new Chain<>();
    private final Chain<Worker> awake = new Chain<>();

    /** Most recently busy first, so that a trickle of tasks leaves the surplus idle. */
    private final Chain<Worker> idle = new Chain<>();

    private final Chain<Worker> leaving = new Chain<>();
    private final Chain<Worker> toUnpark = new Chain<>();
    private int orders;
    private int peakAwake;
    private long endedByLeavers;
    private long completedByLeavers;

    Workers(Signals signals, boolean virtual) {
        this.signals = signals;
        this.virtual = virtual;
    }

    int size() {
        return awake.size() + idle.size();
    }

    int awake() {
        return awake.size();
    }

    /** Returns how many are ordered or starting. */
    int coming() {
        return orders + starting.size();
    }

    /** Tells whether a worker can be had without an order. A virtual one is made as it is woken. */
    boolean canWake() {
        return virtual || idle.size() > 0;
    }

    boolean isEmpty() {
        return coming() + size() + leaving.size() == 0;
    }

    void order(int count) {
        orders += count;
    }

    void cancelOrders() {
        orders = 0;
    }

    /** Tells whether there are orders, and no starting thread, which would start their threads too. */
    boolean hasUnattendedOrders() {
        return orders > 0 && starting.size() == 0;
    }

    @Nullable
    Worker takeOrder() {
        if (orders == 0) {
            return null;
        }
        Worker worker = addStarting();
        orders--;
        return worker;
    }

    Worker addStarting() {
        Worker worker = new Worker();
        starting.add(worker.place);
        return worker;
    }

    void makeIdle(Worker worker) {
        signals.endSearch(worker);
        Worker first = idle.first();
        if (first == null) {
            idle.add(worker.place);
        } else {
            idle.addBefore(first.place, worker.place);
        }
        worker.status = Status.IDLE;
    }

    void wakeOne() {
        Worker worker = idle.first();
        if (worker == null && virtual) {
            worker = new Worker();
            makeIdle(worker);
        }
        if (worker != null) {
            toUnpark.add(worker.unparking);
            signals.startSearch(worker);
            awake.add(worker.place);
            worker.status = Status.AWAKE;
            peakAwake = Math.max(peakAwake, awake.size());
        }
    }

    /** Dismisses up to this many of the longest idle. */
    void dismissIdle(int count) {
        if (count > 0) {
            List<Worker> all = idle.toList();
            for (int i = Math.max(0, all.size() - count); i < all.size(); i++) {
                toUnpark.add(all.get(i).unparking);
                dismiss(all.get(i));
            }
        }
    }

    private void dismiss(Worker worker) {
        signals.endSearch(worker);
        long ended = worker.endedTasks();
        long completed = worker.completedTasks();
        leaving.add(worker.place);
        worker.status = Status.LEAVING;
        endedByLeavers += ended;
        completedByLeavers += completed;
    }

    void remove(Worker worker) {
        if (worker.status == Status.IDLE || worker.status == Status.AWAKE) {
            dismiss(worker);
        }
        worker.place.remove();
    }

    /** Removes a worker whose thread has died, and redoes a wake-up or a dismissal that stopped half way. */
    void repair(Worker worker) {
        Thread thread = worker.thread;
        // A crashed worker's thread names its successor before it ends, hence the second look.
        if (thread != null && thread.getState() == Thread.State.TERMINATED && thread == worker.thread) {
            remove(worker);
        } else if (worker.status == Status.IDLE) {
            signals.endSearch(worker);
        } else if (virtual ? thread == null && !worker.threadComing : isParked(worker, thread)) {
            toUnpark.add(worker.unparking);
        }
    }

    private static boolean isParked(Worker worker, @Nullable Thread thread) {
        return thread != null && LockSupport.getBlocker(thread) == worker;
    }

    @Nullable
    Worker pollToUnpark() {
        return toUnpark.poll();
    }

    boolean hasToUnpark() {
        return toUnpark.size() > 0;
    }

    List<Worker> all() {
        List<Worker> all = present();
        all.addAll(starting.toList());
        all.addAll(leaving.toList());
        return all;
    }

    private List<Worker> present() {
        List<Worker> present = awake.toList();
        present.addAll(idle.toList());
        return present;
    }

    /** Returns how many tasks the workers, past and present, have finished with. */
    long ended() {
        return endedByLeavers + endedBy(awake) + endedBy(idle);
    }

    /** Copies nothing, since each task that overflows asks. */
    private static long endedBy(Chain<Worker> chain) {
        long ended = 0;
        for (Worker worker = chain.first(); worker != null; worker = worker.place.next()) {
            ended += worker.endedTasks();
        }
        return ended;
    }

    Census census(int limit, boolean startsFail) {
        List<Worker> present = present();
        int busy = 0;
        long taken = endedByLeavers;
        long completed = completedByLeavers;
        for (Worker worker : present) {
            busy += (int) (worker.turns() & 1);
            taken += worker.endedTasks() + (worker.hasUncountedTask() ? 1 : 0);
            completed += worker.completedTasks();
        }
        return new Census(present, coming(), awake(), busy, limit, ended(), taken, completed, startsFail);
    }

    int takePeak() {
        int peak = peakAwake;
        peakAwake = awake.size();
        return peak;
    }
}
