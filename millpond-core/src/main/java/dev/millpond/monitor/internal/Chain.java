package dev.millpond.monitor.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A linked list whose elements bring their own links. Each change takes constant time and only writes fields, so neither
 * a full heap nor a stack overflow can leave one half done. Not thread-safe.
 *
 * @param <E> the element
 */
public final class Chain<E> {
    /**
     * An element's place in at most one chain. Adding it to a chain takes it out of the one before.
     *
     * @param <E> the element
     */
    public static final class Link<E> {
        private final @Nullable E element;
        private Link<E> previous = this;
        private Link<E> next = this;
        private @Nullable Chain<E> chain;

        /** Makes a link that is in no chain. */
        public Link(@Nullable E element) {
            this.element = element;
        }

        /** Returns the chain that it is in. */
        public @Nullable Chain<E> chain() {
            return chain;
        }

        /** Returns the element after this one. */
        public @Nullable E next() {
            return next.element;
        }

        /** Takes it out of its chain, if it is in one. */
        public void remove() {
            moveBefore(this, null);
        }

        private void moveBefore(Link<E> successor, @Nullable Chain<E> target) {
            if (chain != null) {
                chain.size--;
            }
            previous.next = next;
            next.previous = previous;
            previous = target == null ? this : successor.previous;
            next = successor;
            previous.next = this;
            next.previous = this;
            chain = target;
            if (target != null) {
                target.size++;
            }
        }
    }

    /** Joins the two ends, and has no element. */
    private final Link<E> ends = new Link<>(null);

    private int size;

    /** Returns how many elements it has. */
    public int size() {
        return size;
    }

    /** Returns the first element. */
    public @Nullable E first() {
        return ends.next.element;
    }

    /** Moves a link to the end. */
    public void add(Link<E> link) {
        link.moveBefore(ends, this);
    }

    /** Moves a link to the place before another of this chain. */
    public void addBefore(Link<E> successor, Link<E> link) {
        link.moveBefore(successor, this);
    }

    /** Removes the first element and returns it. */
    public @Nullable E poll() {
        Link<E> first = ends.next;
        if (first != ends) {
            first.remove();
        }
        return first.element;
    }

    /** Returns a copy of the elements, in order. */
    public List<E> toList() {
        List<E> elements = new ArrayList<>(size);
        for (Link<E> link = ends.next; link.element != null; link = link.next) {
            elements.add(link.element);
        }
        return elements;
    }
}
