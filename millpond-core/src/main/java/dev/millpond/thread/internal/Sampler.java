package dev.millpond.thread.internal;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.thread.ThreadPoolSettings;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayDeque;
import java.util.Arrays;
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
            stalled += worker.observation.age >= Growth.STANDSTILL_NANOS ? 1 : 0;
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
                waiting > 0 || busy > PoolRuntime.CORES ? computing(workers) : 0);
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
        boolean readable = true;
        for (Worker worker : workers) {
            Observation seen = worker.observation;
            if (seen.worked || seen.cpuNanos < 0) {
                long used = threads.getThreadCpuTime(worker.thread().getId());
                cpuNanos += Math.max(0, used - Math.max(0, seen.cpuNanos));
                seen.cpuNanos = used;
            }
            // A virtual thread has no CPU time, and neither has one that ended a moment ago.
            readable &= seen.cpuNanos >= 0 || worker.status == Worker.Status.LEAVING;
        }
        return readable ? cpuNanos : -1;
    }

    /** Counts the workers that want a processor. One that waits for a socket is runnable too, but in native code. */
    private int computing(List<Worker> workers) {
        long[] runnable = workers.stream()
                .filter(worker -> worker.status == Worker.Status.AWAKE)
                .map(Worker::thread)
                .filter(thread -> thread.getState() == Thread.State.RUNNABLE)
                .mapToLong(Thread::getId)
                .toArray();
        ThreadInfo[] infos = threads.getThreadInfo(runnable, 0);
        return (int) Arrays.stream(infos)
                .filter(info -> info != null && !info.isInNative())
                .count();
    }
}
