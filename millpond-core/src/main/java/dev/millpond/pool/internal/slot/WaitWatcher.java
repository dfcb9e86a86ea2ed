package dev.millpond.pool.internal.slot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A factory that sees when a holder waits for its server, and can find out whether an answer may still come. */
public interface WaitWatcher<T> {
    /** One long wait of one holder. */
    final class Wait<T> {
        public final T resource;
        public final long number;
        public final String holder;
        public final long nanos;

        /** Set by the factory once it has made the wait fail. */
        public volatile @Nullable String whyEnded;

        public Wait(T resource, long number, String holder, long nanos) {
            this.resource = resource;
            this.number = number;
            this.holder = holder;
            this.nanos = nanos;
        }
    }

    /** Returns a number that stays the same while one wait lasts, or 0 for none. The monitor calls it: it only reads fields. */
    long currentWait(T resource);

    /**
     * Asks the server, and ends the waits that are in vain. It runs on a helper.
     *
     * @param idle the resource to ask through, which is checked afterwards; if null, the factory connects for the purpose
     */
    void inquire(List<Wait<T>> waits, @Nullable T idle) throws Exception;
}
