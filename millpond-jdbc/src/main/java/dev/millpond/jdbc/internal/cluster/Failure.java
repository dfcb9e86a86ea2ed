package dev.millpond.jdbc.internal.cluster;

import dev.millpond.monitor.internal.PoolClock;
import java.net.ConnectException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;

/** Why a server does not answer. */
record Failure(Kind kind, String message) {
    enum Kind {
        /** Its probe is late, and may yet be answered. */
        SILENT,
        /** Its probe has failed, as at a connection limit or a timeout. The server may still run. */
        ERROR,
        /** Nothing listens on its port. */
        STOPPED,
        /** It is not asked, since it or the whole data source is drained. */
        RESTING
    }

    static final Failure RESTING = new Failure(Kind.RESTING, "it is drained");

    private static final int MOST_CAUSES = 16;

    static Failure silentFor(long nanos) {
        return new Failure(Kind.SILENT, "it has been silent for over " + PoolClock.describe(nanos));
    }

    static Failure of(SQLException error) {
        // The JDK also throws a ConnectException when the kernel's own timeout passes.
        boolean isRefused = Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(MOST_CAUSES)
                .anyMatch(cause -> cause instanceof ConnectException
                        && String.valueOf(cause.getMessage()).contains("refused"));
        return new Failure(isRefused ? Kind.STOPPED : Kind.ERROR, "it cannot be asked: " + error.getMessage());
    }
}
