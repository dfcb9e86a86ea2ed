package dev.millpond.cli.demo;

import dev.millpond.jdbc.ServerStats;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One server of the cluster at one moment, and its work in the interval that ends there.
 *
 * @param name its letter
 * @param status its role, or its state if it gets no work
 * @param reads read-only connections lent, a second
 * @param writes other connections lent, a second
 * @param lagSeconds how far it is behind, if it is a replica and that is known
 */
record ServerSample(
        String name,
        String status,
        double reads,
        double writes,
        @Nullable Double lagSeconds) {
    static ServerSample between(String name, ServerStats before, ServerStats now, double seconds) {
        Enum<?> status = now.state() == ServerStats.State.SERVING ? now.role() : now.state();
        return new ServerSample(
                name,
                status.name().toLowerCase(Locale.ROOT),
                (now.reads() - before.reads()) / seconds,
                (now.writes() - before.writes()) / seconds,
                now.lag().map(lag -> lag.toMillis() / 1e3).orElse(null));
    }

    String cell() {
        return "%s %7s".formatted(status, Math.round(reads) + "/" + Math.round(writes));
    }
}
