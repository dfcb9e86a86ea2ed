package dev.millpond.testing;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A place where threads get stuck, deaf to interrupts, as in a socket read. */
public final class Hang {
    private final CountDownLatch open = new CountDownLatch(1);
    private final AtomicInteger stuck = new AtomicInteger();
    private final AtomicInteger interrupts = new AtomicInteger();

    public void enter() {
        stuck.incrementAndGet();
        while (open.getCount() > 0) {
            try {
                open.await();
            } catch (InterruptedException e) {
                interrupts.incrementAndGet();
            }
        }
        stuck.decrementAndGet();
    }

    public int stuck() {
        return stuck.get();
    }

    public int interrupts() {
        return interrupts.get();
    }

    public void release() {
        open.countDown();
    }
}
