package dev.millpond.jmx;

/** A thread pool as JMX shows it. Attributes mean what they do in {@link dev.millpond.thread.ThreadPoolStats}. */
public interface ThreadPoolMXBean {
    /** Returns the pool's name, as it was given. */
    String getName();

    /** Returns the name of a {@link dev.millpond.monitor.Health} constant. */
    String getHealth();

    /** Returns the fewest workers kept. */
    int getMinThreads();

    /** Returns the most workers that run at once. */
    int getMaxThreads();

    /** Returns the most tasks run at once, which a sizing policy may hold below the maximum. */
    int getLimit();

    /** Returns the workers. */
    int getThreads();

    /** Returns the workers that are running a task. */
    int getActive();

    /** Returns the workers that have been on one task for too long. */
    int getStuck();

    /** Returns the tasks that wait for a worker. */
    int getQueued();

    /** Returns the most tasks that may wait. */
    int getQueueCapacity();

    /** Returns the tasks that returned normally. */
    long getCompleted();

    /** Returns the tasks that threw. */
    long getFailed();

    /** Returns the tasks cancelled. */
    long getCancelled();

    /** Returns the tasks that passed a time limit. */
    long getTimedOut();

    /** Returns the tasks that were not accepted. */
    long getRefused();

    /** Returns the tasks that ran on their submitter's thread. */
    long getRanOnCaller();

    /** Returns the workers killed by an error. */
    long getCrashes();

    /** Returns the mean time from submission to start. */
    long getMeanQueueWaitMicros();

    /** Returns the mean time from start to end. */
    long getMeanRunTimeMicros();

    /** Returns the latest decision to grow or shrink, with its reason, or "". */
    String getLastSizeChange();

    /** Changes both limits in one step. */
    void resize(int min, int max);
}
