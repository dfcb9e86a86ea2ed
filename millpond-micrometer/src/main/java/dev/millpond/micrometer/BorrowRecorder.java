package dev.millpond.micrometer;

import dev.millpond.monitor.BorrowTimer;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolThreads;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives the times of every borrow to Micrometer's timers, each of which costs about as much as the borrow. Borrowers do that
 * themselves until the pool has been busy for a second. Then they leave their samples in a buffer, and a thread records them
 * until the pool is quiet again.
 */
final class BorrowRecorder implements BorrowTimer, Meters.Follower {
    /** A pool is busy while it lends this many times in a second, or more. */
    static final int BUSY_BORROWS = 1000;

    private static final long SECOND = 1_000_000_000;
    private static final long FLUSH_EVERY_NANOS = SECOND / 10;

    /** A borrow makes two samples, so this is room for 80,000 borrows a second. */
    private static final int CAPACITY = 1 << 14;

    private final String threadName;
    private final MonotonicClock clock;
    private final LongConsumer acquire;
    private final LongConsumer usage;

    /** Null while borrowers record. Only {@link #thread} sets it. */
    private volatile @Nullable SampleBuffer buffer;

    private volatile boolean closed;

    /** Borrows since the rate was last judged. Racy: a lost count only puts that off. */
    private int borrows;

    // Guarded by this object's monitor.
    private long judgedAt;
    private long busySince;
    private @Nullable Thread thread;

    BorrowRecorder(String poolName, MonotonicClock clock, LongConsumer acquire, LongConsumer usage) {
        this.threadName = "millpond-" + poolName + "-meters";
        this.clock = clock;
        this.acquire = acquire;
        this.usage = usage;
        this.judgedAt = clock.nanoTime() - SECOND - 1;
    }

    // A wait travels as a negative sample and a usage as a positive one. Both are one further from 0, which is no
    // sample.

    @Override
    public void acquired(long waitNanos) {
        SampleBuffer current = buffer;
        if (current != null && waitNanos >= 0) {
            current.add(-waitNanos - 1);
            return;
        }
        acquire.accept(waitNanos);
        if (++borrows >= BUSY_BORROWS) {
            borrows = 0;
            judgeRate();
        }
    }

    @Override
    public void returned(long heldNanos) {
        SampleBuffer current = buffer;
        if (current != null && heldNanos >= 0) {
            current.add(heldNanos + 1);
        } else {
            usage.accept(heldNanos);
        }
    }

    private void record(long sample) {
        try {
            if (sample < 0) {
                acquire.accept(-(sample + 1));
            } else {
                usage.accept(sample - 1);
            }
        } catch (Throwable ignored) {
            // As on a borrower's thread. The other samples must still be recorded.
        }
    }

    private synchronized void judgeRate() {
        long now = clock.nanoTime();
        if (now - judgedAt > SECOND) {
            busySince = now;
        }
        judgedAt = now;
        if (now - busySince >= SECOND && !closed && (thread == null || !thread.isAlive())) {
            busySince = now; // If the system refuses a thread, the next try is a second away.
            thread = PoolThreads.detachedDaemon(threadName, this::recordWhileBusy);
            thread.start();
        }
    }

    private void recordWhileBusy() {
        SampleBuffer samples = new SampleBuffer(CAPACITY, this::record);
        long countedAt = clock.nanoTime();
        int counted = 0;
        try {
            buffer = samples;
            while (!closed) {
                Thread.interrupted();
                LockSupport.parkNanos(this, FLUSH_EVERY_NANOS);
                samples.flush();
                long now = clock.nanoTime();
                // Half the busy rate is enough to go on, so that a rate near the limit starts no thread after thread.
                if (samples.added() - counted >= BUSY_BORROWS) {
                    counted = samples.added();
                    countedAt = now;
                } else if (now - countedAt > SECOND) {
                    return;
                }
            }
        } finally {
            samples.close();
            buffer = null;
        }
    }

    /** Records every sample so far, on the calling thread. */
    @Override
    public void flush() {
        SampleBuffer current = buffer;
        if (current != null) {
            current.flush();
        }
    }

    /** Records every sample so far, and ends the thread. */
    @Override
    public void close() {
        Thread last;
        synchronized (this) {
            closed = true;
            last = thread;
        }
        if (last != null) {
            LockSupport.unpark(last);
            try {
                last.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
