package dev.millpond.thread.internal;

import dev.millpond.thread.internal.TaskQueue.Offer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The {@link Line} of each key that has a task. Keys are spread over stripes, each with a monitor of its own. Thread-safe. */
final class Lines {
    private static final int STRIPE_BITS = 5;

    /** A map never shrinks, so one that has held more than this is replaced when it is empty. */
    private static final int LARGE = 256;

    final Places places;
    final TaskQueue queue;
    final Signals signals;

    /** Each is made for its first key. */
    private final AtomicReferenceArray<@Nullable Stripe> stripes = new AtomicReferenceArray<>(1 << STRIPE_BITS);

    /** Its monitor guards its fields, and the pending tasks of its lines. */
    static final class Stripe {
        private Map<Object, Line> lines = new HashMap<>();
        private boolean wasLarge;

        void forget(Object key, Line line) {
            lines.remove(key, line);
            if (wasLarge && lines.isEmpty()) {
                lines = new HashMap<>();
                wasLarge = false;
            }
        }
    }

    Lines(Places places, TaskQueue queue, Signals signals) {
        this.places = places;
        this.queue = queue;
        this.signals = signals;
    }

    /** Adds an item to its key's line, or puts a new line into the queue, if its position would be below {@code bound}. */
    Offer offerBelow(Object key, Object item, long bound, int capacity) {
        Stripe stripe = stripeOf(key);
        synchronized (stripe) {
            Line line = stripe.lines.get(key);
            if (line != null && line.open) {
                // Read under the monitor, so that drainTo finds whatever gets past.
                return signals.stopping ? Offer.CLOSED : line.join(item, bound, capacity);
            }
            line = new Line(this, stripe, key, item);
            stripe.lines.put(key, line);
            stripe.wasLarge |= stripe.lines.size() > LARGE;
            Offer offer = places.offerBelow(line, bound);
            if (offer == Offer.ACCEPTED) {
                line.open = true;
            } else {
                stripe.forget(key, line);
            }
            return offer;
        }
    }

    private Stripe stripeOf(Object key) {
        // The top bits, since a HashMap uses the bottom ones.
        int index = (key.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - STRIPE_BITS);
        Stripe stripe;
        while ((stripe = stripes.get(index)) == null) {
            stripes.compareAndSet(index, null, new Stripe());
        }
        return stripe;
    }

    private List<Stripe> stripesInUse() {
        List<Stripe> inUse = new ArrayList<>();
        for (int i = 0; i < stripes.length(); i++) {
            Stripe stripe = stripes.get(i);
            if (stripe != null) {
                inUse.add(stripe);
            }
        }
        return inUse;
    }

    /** As {@link Line#drainTo}, for every line. The pool must be stopping. */
    void drainTo(List<Object> tasks) {
        for (Stripe stripe : stripesInUse()) {
            synchronized (stripe) {
                for (Line line : List.copyOf(stripe.lines.values())) {
                    line.drainTo(tasks);
                }
            }
        }
    }

    /** Returns how many keys are remembered. */
    int size() {
        int size = 0;
        for (Stripe stripe : stripesInUse()) {
            synchronized (stripe) {
                size += stripe.lines.size();
            }
        }
        return size;
    }
}
