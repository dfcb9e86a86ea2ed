package dev.millpond.thread.internal;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.thread.ThreadPoolSettings;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Measures a pool's load for its sizing policy, at no cost to tasks. Used by ticks alone. */
final class Sampler {
    /** The most marks kept. With more, the newest are merged, which overstates their age. */
    private static final int MAX_MARKS = 1024;

    private final TaskQueue queue;
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Deque<Mark> marks = new ArrayDeque<>();
    private long cpuNanos;
    private long cpuReadAt = System.nanoTime();

    /** Every task before this position was submitted by this time. */
    private record Mark(long tail, long time) {}

    Sampler(TaskQueue queue) {
        this.queue = queue;
    }

    /** Samples workers whose observations are up to date. */
    LoadSample sample(long now, Limits limits, Census census, int peakAwake, boolean waited, long startNanos) {
        List<Worker> workers = census.workers();
        int waiting = census.waitingOf(queue.size());
        // With tasks waiting, a worker that is between two of them is as good as busy.
        int busy = waiting > 0 ? census.awake() : census.busy();
        long oldestWait = oldestWait(now);
        int stalled = 0;
        for (Worker worker : workers) {
            stalled += worker.observation.isOnLongTask() ? 1 : 0;
        }
        return new LoadSample(
                now,
                limits.min(),
                limits.max(),
                workers.size(),
                census.starting(),
                busy,
                Math.max(busy, peakAwake),
                waiting,
                waited || waiting > 0,
                waiting > 0 ? oldestWait : 0,
                census.ended(),
                startNanos,
                0,
                limits.settings().nanos(ThreadPoolSettings.KEEP_ALIVE),
                cpuNanos(workers),
                PoolRuntime.CORES,
                stalled,
                waiting > 0 || busy > PoolRuntime.CORES ? computing(workers, waiting > 0) : 0);
    }

    private long oldestWait(long now) {
        long tail = queue.tail();
        if (marks.isEmpty() || marks.getLast().tail != tail) {
            marks.add(new Mark(tail, marks.size() < MAX_MARKS ? now : marks.removeLast().time));
        }
        long head = queue.head();
        while (!marks.isEmpty() && marks.getFirst().tail <= head) {
            marks.removeFirst();
        }
        return marks.isEmpty() ? 0 : now - marks.getFirst().time;
    }

    private long cpuNanos(List<Worker> workers) {
        if (!threads.isThreadCpuTimeSupported()) {
            return -1;
        }
        long now = System.nanoTime();
        long elapsed = now - cpuReadAt;
        cpuReadAt = now;
        boolean readable = true;
        for (Worker worker : workers) {
            Observation seen = worker.observation;
            if (seen.worked || seen.cpuNanos < 0) {
                Thread thread = worker.thread();
                boolean started = thread.isAlive();
                cpuNanos += seen.updateCpu(threads.getThreadCpuTime(thread.getId()), elapsed);
                // A virtual thread has no CPU time. One that is only starting or ending must not lift the limit.
                readable &=
                        seen.cpuNanos >= 0 || !started || !thread.isAlive() || worker.status == Worker.Status.LEAVING;
            }
        }
        return readable ? cpuNanos : -1;
    }

    /**
     * Counts the busy workers that want a processor. A thread's state alone would mislead: it is waiting until it gets a core
     * after a wake-up, and runnable in native code both while it reads a socket and while it compresses.
     */
    private int computing(List<Worker> workers, boolean tasksWait) {
        int computing = 0;
        List<Worker> active = new ArrayList<>();
        for (Worker worker : workers) {
            Observation seen = worker.observation;
            Thread.State state = worker.thread().getState();
            if (!seen.isBusy()) {
                computing += tasksWait && worker.status == Worker.Status.AWAKE ? 1 : 0;
            } else if (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING || seen.hasStopped()) {
                seen.noteSighting(false);
            } else {
                active.add(worker);
            }
        }
        long[] ids =
                active.stream().mapToLong(worker -> worker.thread().getId()).toArray();
        ThreadInfo[] infos = threads.getThreadInfo(ids, 0);
        for (int i = 0; i < infos.length; i++) {
            ThreadInfo info = infos[i];
            boolean runsJava = info != null && info.getThreadState() == Thread.State.RUNNABLE && !info.isInNative();
            Observation seen = active.get(i).observation;
            seen.noteSighting(runsJava);
            computing += runsJava || seen.isOnLongComputation() ? 1 : 0;
        }
        return computing;
    }
}
