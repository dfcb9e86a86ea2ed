package dev.millpond.tuxedo;

import java.util.concurrent.atomic.AtomicInteger;

/** One address. It counts the times that its connections were lost, which tells which sessions date from before. */
final class Listener {
    final String address;
    private final AtomicInteger losses = new AtomicInteger();

    Listener(String address) {
        this.address = address.startsWith("//") ? address : "//" + address;
    }

    int era() {
        return losses.get();
    }

    /** Ends an era, once, however many of its sessions fail. */
    void noteLoss(int era) {
        losses.compareAndSet(era, era + 1);
    }
}
