package dev.millpond.benchmarks.soak;

import dev.millpond.thread.ThreadPoolStats;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;

/** The submitters' own count of what became of their tasks, to hold against the pool's. */
final class Books {
    private static final int MOST_FAULTS_KEPT = 20;

    /** Errors thrown, including by tasks that had been cancelled. */
    final LongAdder errors = new LongAdder();

    private final Map<Fate, LongAdder> fates = new EnumMap<>(Fate.class);
    private final List<String> faults = new ArrayList<>();

    Books() {
        for (Fate fate : Fate.values()) {
            fates.put(fate, new LongAdder());
        }
    }

    void enter(Fate fate) {
        counter(fate).increment();
    }

    long count(Fate fate) {
        return counter(fate).sum();
    }

    private LongAdder counter(Fate fate) {
        return Objects.requireNonNull(fates.get(fate));
    }

    synchronized void fault(String what) {
        if (faults.size() < MOST_FAULTS_KEPT) {
            faults.add(what);
        }
    }

    synchronized List<String> faults() {
        return List.copyOf(faults);
    }

    /** Prints both counts of each kind, and notes a fault where they differ. */
    void reconcile(ThreadPoolStats pool, long tasks) {
        System.out.printf("%-10s %12s %12s%n", "", "submitters", "pool");
        compare("completed", count(Fate.COMPLETED), pool.completed());
        compare("failed", count(Fate.THREW) + count(Fate.CRASHED), pool.failed());
        compare("cancelled", count(Fate.CANCELLED), pool.cancelled());
        compare("timed out", count(Fate.TIMED_OUT), pool.timedOut());
        compare("refused", count(Fate.REFUSED), pool.refused());
        compare("all", tasks, pool.completed() + pool.failed() + pool.cancelled() + pool.timedOut() + pool.refused());
        compare("crashes", errors.sum(), pool.crashes());
    }

    private void compare(String what, long seen, long counted) {
        System.out.printf("%-10s %,12d %,12d%n", what, seen, counted);
        if (seen != counted) {
            fault("the counts of '" + what + "' differ");
        }
    }
}
