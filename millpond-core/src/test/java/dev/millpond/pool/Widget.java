package dev.millpond.pool;

import java.util.concurrent.atomic.AtomicInteger;

/** A resource that records what happens to it. */
final class Widget {
    final int id;
    final AtomicInteger holders = new AtomicInteger();
    final AtomicInteger checks = new AtomicInteger();
    final AtomicInteger resets = new AtomicInteger();
    final AtomicInteger destructions = new AtomicInteger();
    volatile boolean dead;
    volatile boolean aborted;
    volatile boolean stopgap;

    /** Not volatile: only the pool's own ordering makes it add up. */
    long uses;

    Widget(int id) {
        this.id = id;
    }

    boolean isDestroyed() {
        return destructions.get() > 0;
    }

    @Override
    public String toString() {
        return "widget " + id;
    }
}
