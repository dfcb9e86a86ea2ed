package dev.millpond.pool.internal;

import org.jspecify.annotations.Nullable;

/** Waiters in order of arrival; any of them leaves in constant time. Changed only under the engine's lock. */
final class WaitQueue<T> {
    /**
     * A returner makes its slot idle and then reads this; a borrower writes it and then searches. So one of the two
     * always sees the other, and no wake-up is lost.
     */
    volatile @Nullable Waiter<T> head;

    private @Nullable Waiter<T> tail;
    private int size;

    int size() {
        return size;
    }

    void add(Waiter<T> waiter) {
        waiter.previous = tail;
        if (tail == null) {
            head = waiter;
        } else {
            tail.next = waiter;
        }
        tail = waiter;
        size++;
    }

    void remove(Waiter<T> waiter) {
        if (waiter.previous == null) {
            head = waiter.next;
        } else {
            waiter.previous.next = waiter.next;
        }
        if (waiter.next == null) {
            tail = waiter.previous;
        } else {
            waiter.next.previous = waiter.previous;
        }
        waiter.previous = null;
        waiter.next = null;
        size--;
    }
}
