package dev.millpond.benchmarks.overload;

import dev.millpond.benchmarks.load.Arrivals.Arrival;
import dev.millpond.benchmarks.report.Figures;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** The arrivals of one turn: the load from {@code start} until {@code drop}, and the light load that followed. */
record Wave(List<Arrival> arrivals, long start, long drop) {
    /** The first second, in which a pool finds the overload, has figures of its own. */
    static final long ONSET_NANOS = 1_000_000_000;

    static final int NORMAL_WAIT_MILLIS = 20;

    Figures figures() {
        long settled = start + ONSET_NANOS;
        List<Arrival> onset = dueBetween(start, settled);
        List<Arrival> later = dueBetween(settled, drop);
        Predicate<Arrival> served = each -> !each.refused();
        long finished = arrivals.stream()
                .filter(served.and(each -> isBetween(each.request().ended(), settled, drop)))
                .count();
        return new Figures()
                .put("Served a second", finished * 1e9 / (drop - settled))
                .putMillis("p50 wait, ms", 50, waits(later, served))
                .putMillis("p99 wait, ms", 99, waits(later, served))
                .putMillis("First second: p50 wait, ms", 50, waits(onset, served))
                .putMillis("First second: p99 wait, ms", 99, waits(onset, served))
                .put("Refused, %", 100.0 * waits(later, Arrival::refused).count() / later.size())
                .putMillis("Refused after, p50 ms", 50, waits(later, Arrival::refused))
                .put("Normal again after, ms", recoveryNanos() / 1e6);
    }

    /** Returns the time from the drop until the last refusal, or the end of the last long wait. */
    private long recoveryNanos() {
        return arrivals.stream()
                .filter(each -> each.refused() || each.waitNanos() > NORMAL_WAIT_MILLIS * 1_000_000L)
                .mapToLong(each -> each.request().borrowed() - drop)
                .reduce(0, Math::max);
    }

    private List<Arrival> dueBetween(long from, long until) {
        return arrivals.stream()
                .filter(each -> isBetween(each.due(), from, until))
                .toList();
    }

    private static boolean isBetween(long time, long from, long until) {
        return time - from >= 0 && time - until < 0;
    }

    private static LongStream waits(List<Arrival> arrivals, Predicate<Arrival> which) {
        return arrivals.stream().filter(which).mapToLong(Arrival::waitNanos);
    }
}
