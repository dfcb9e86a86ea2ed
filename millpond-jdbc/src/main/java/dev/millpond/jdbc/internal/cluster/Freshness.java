package dev.millpond.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each thread's reads must see: its own writes, and the tokens that it requires. Thread-safe.
 *
 * <p>Probes are numbered as they begin. A write is covered by any sample of the primary whose probe began after it ended, so
 * a writer only notes the next number, and asks the server nothing.
 */
@SuppressWarnings("ThreadLocalUsage") // Each data source has its own cluster.
public final class Freshness {
    // A thread's marks. They are of the JDK's own classes, so that a pooled thread keeps no class loader alive.
    /** The first probe that covers its writes; 0 if it has made none. */
    private static final int COVERED_BY = 0;

    /** How many connections it may be writing on. */
    private static final int OPEN_WRITES = 1;

    private final ThreadLocal<AtomicLongArray> marks = new ThreadLocal<>();

    /** Set only inside a scope. */
    private final ThreadLocal<List<Token>> tokens = new ThreadLocal<>();

    private final AtomicLong rounds = new AtomicLong();

    /** Whether anyone has written, or required a token, since the probes last looked. */
    private volatile boolean wanted;

    /** Makes the record of a data source that nobody has used. */
    public Freshness() {}

    long beginRound() {
        return rounds.incrementAndGet();
    }

    long lastRound() {
        return rounds.get();
    }

    private void want() {
        if (!wanted) {
            wanted = true;
        }
    }

    boolean takeWanted() {
        boolean was = wanted;
        wanted = false;
        return was;
    }

    /** Requires a token of this thread's reads, beside any that it requires already, until the result is run. */
    public Runnable require(Token token) {
        want();
        Thread thread = Thread.currentThread();
        List<Token> outer = required();
        List<Token> inner = with(outer, List.of(token));
        tokens.set(inner);
        return () -> {
            if (!Thread.currentThread().equals(thread)) {
                throw new IllegalStateException("A token's scope must be closed by the thread that opened it");
            }
            endScope(outer, inner);
        };
    }

    /** It also ends inner scopes that were left open, and does nothing the second time. */
    private void endScope(List<Token> outer, List<Token> inner) {
        List<Token> now = required();
        if (now.size() >= inner.size() && now.subList(0, inner.size()).equals(inner)) {
            if (outer.isEmpty()) {
                tokens.remove();
            } else {
                tokens.set(outer);
            }
        }
    }

    List<Token> required() {
        List<Token> required = tokens.get();
        return required == null ? List.of() : required;
    }

    static List<Token> with(List<Token> some, List<Token> more) {
        if (some.isEmpty() || some.equals(more)) {
            return more;
        }
        return Stream.concat(some.stream(), more.stream()).toList();
    }

    private AtomicLongArray marks() {
        AtomicLongArray own = marks.get();
        if (own == null) {
            own = new AtomicLongArray(2);
            marks.set(own);
        }
        return own;
    }

    /** The count is read first, since a write that ends lowers it last. */
    private static long coveredBy(AtomicLongArray marks) {
        return marks.get(OPEN_WRITES) > 0 ? Long.MAX_VALUE : marks.get(COVERED_BY);
    }

    private void noteEnd(AtomicLongArray marks, int wereOpen) {
        marks.accumulateAndGet(COVERED_BY, rounds.get() + 1, Math::max);
        marks.addAndGet(OPEN_WRITES, -wereOpen);
    }

    /** The writes of one connection. They count for the thread that borrowed it, and for any other that works on it. */
    final class Writes {
        private final AtomicLongArray borrower = marks();

        /** The last other thread that wrote, while that is open. */
        @GuardedBy("this")
        private @Nullable AtomicLongArray guest;

        /** Written under the monitor. */
        private volatile boolean open;

        @GuardedBy("this")
        private boolean closed;

        /** Returns the first probe that covers what the borrower and this thread have written, on any connection. */
        long neededRound() {
            return Math.max(coveredBy(borrower), coveredBy(marks()));
        }

        boolean isOpen() {
            return open;
        }

        /** Notes that this thread may write from now on. */
        synchronized void begin() {
            if (closed) {
                return;
            }
            if (!open) {
                open = true;
                borrower.incrementAndGet(OPEN_WRITES);
                want();
            }
            AtomicLongArray own = marks();
            if (!own.equals(borrower) && !own.equals(guest)) {
                endGuest();
                guest = own;
                own.incrementAndGet(OPEN_WRITES);
            }
        }

        @GuardedBy("this")
        private void endGuest() {
            if (guest != null) {
                noteEnd(guest, 1);
                guest = null;
            }
        }

        /** Notes that all of it has been committed or rolled back. */
        synchronized void end() {
            if (open) {
                open = false;
                noteEnd(borrower, 1);
                endGuest();
                AtomicLongArray own = marks();
                if (!own.equals(borrower)) {
                    noteEnd(own, 0);
                }
                want();
            }
        }

        synchronized void close() {
            closed = true;
            end();
        }
    }
}
