package dev.millpond.thread.internal;

import java.util.List;

/**
 * The crew at one moment.
 *
 * @param starting workers whose threads are not running yet
 * @param busy workers on a task
 * @param ended tasks that workers, past and present, have finished with
 * @param completed those of them that returned normally
 */
record Census(List<Worker> workers, int starting, int awake, int busy, int limit, long ended, long completed) {
    int threads() {
        return workers.size() + starting;
    }

    /** Of this many tasks in the queue, returns those that no free worker is about to take. */
    int waitingOf(int queued) {
        return Math.max(0, queued - Math.max(0, Math.min(workers.size(), limit) - busy));
    }
}
