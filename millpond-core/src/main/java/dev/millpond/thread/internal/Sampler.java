package dev.millpond.thread.internal;

import dev.millpond.monitor.LoadSample;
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
    /** A worker that has been on one task for this long is stalled. */
    static final long STALL_NANOS = 100_000_000;

    /** Tasks older than this many ticks with submissions are dated less exactly. */
    private static final int MAX_MARKS = 1024;

    private final Parts pool;
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Deque<Mark> marks = new ArrayDeque<>();
    private long cpuNanos;

    /** Every task before this position was submitted by this time. */
    private record Mark(long tail, long time) {}

    Sampler(Parts pool) {
        this.pool = pool;
    }

    /** Samples workers whose observations are up to date. */
    LoadSample sample(long now, Census census, boolean waited) {
        Limits limits = pool.limits;
        List<Worker> workers = census.workers();
        int waiting = census.waitingOf(pool.queue.size());
        // With tasks waiting, a worker that is between two of them is as good as busy.
        int busy = waiting > 0 ? census.awake() : census.busy();
        long oldestWait = oldestWait(now);
        int stalled = 0;
        for (Worker worker : workers) {
            stalled += worker.observation.age >= STALL_NANOS ? 1 : 0;
        }
        return new LoadSample(
                now,
                limits.min(),
                limits.max(),
                workers.size(),
                census.starting(),
                busy,
                Math.max(busy, pool.crew.takePeak()),
                waiting,
                waited || waiting > 0,
                waiting > 0 ? oldestWait : 0,
                census.ended(),
                pool.starter.usualStartNanos(),
                0,
                limits.settings().nanos(ThreadPoolSettings.KEEP_ALIVE),
                cpuNanos(workers),
                Parts.CORES,
                stalled,
                waiting > 0 || busy > Parts.CORES ? computing(workers) : 0);
    }

    private long oldestWait(long now) {
        long tail = pool.queue.tail();
        if (marks.isEmpty() || marks.getLast().tail != tail) {
            marks.add(new Mark(tail, marks.size() < MAX_MARKS ? now : marks.removeLast().time));
        }
        long head = pool.queue.head();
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
            if (seen.worked) {
                long used = threads.getThreadCpuTime(worker.thread().getId());
                cpuNanos += Math.max(0, used - Math.max(0, seen.cpuNanos));
                seen.cpuNanos = used;
            }
            // A virtual thread has no CPU time, and neither has one that ended a moment ago.
            readable &= seen.cpuNanos >= 0 || worker.status == Worker.Status.GONE;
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
