package dev.millpond.monitor.internal;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Elements by the step of time at which they are due. Adding and removing one take constant time and no memory. One that
 * is due more than a turn ahead comes out early, for its owner to add again. Not thread-safe.
 */
final class TimerWheel<E> {
    static final int STEPS = 512;

    private final List<Chain<E>> buckets =
            Stream.generate(Chain<E>::new).limit(STEPS).toList();

    /** Nothing is due before this step. */
    private long cursor;

    private Chain<E> bucket(long step) {
        return buckets.get((int) (step % STEPS));
    }

    void add(Chain.Link<E> link, long step) {
        bucket(Math.max(cursor, Math.min(step, cursor + STEPS - 1))).add(link);
    }

    /** Removes and returns the element that has been due longest. */
    @Nullable
    E poll(long now) {
        cursor = Math.max(cursor, now - STEPS + 1);
        while (cursor < now && bucket(cursor).size() == 0) {
            cursor++;
        }
        return bucket(cursor).poll();
    }

    /** Returns the first step that has an element, or a turn ahead if none has. */
    long nextStep() {
        long step = cursor;
        while (step < cursor + STEPS && bucket(step).size() == 0) {
            step++;
        }
        return step;
    }
}
