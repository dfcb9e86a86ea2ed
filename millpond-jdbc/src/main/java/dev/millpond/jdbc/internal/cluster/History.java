package dev.millpond.jdbc.internal.cluster;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one primary's log stood, and when. A replica's lag follows from it with no clock but the pool's. */
final class History {
    /** Samples are merged while that overstates no lag by more than one part in this many. A day then takes about 250. */
    private static final int PRECISION = 16;

    /** The primary came to a position by {@code since}, and had committed nothing past it when the probe {@code round} began. */
    private record Sample(Position position, Position shipped, long since, long round) {}

    /**
     * How far a replica has come.
     *
     * @param covered it has every commit that ended before the probe of this number began
     * @param lag the nanoseconds for which it has lacked something
     * @param isMeasured false if it lacks even the oldest sample, so that the lag is only a lower bound
     */
    record Progress(long covered, long lag, boolean isMeasured) {}

    /** Oldest first. */
    private final List<Sample> samples = new ArrayList<>();

    /** The last sample's {@link Report#snapshot}. */
    private @Nullable String snapshot;

    void add(Answer primary) {
        Report report = primary.report();
        Position position = report.position();
        Position shipped = report.shipped();
        long since = primary.received();
        if (!samples.isEmpty()) {
            Sample last = samples.get(samples.size() - 1);
            if (snapshot != null && snapshot.equals(report.snapshot())) {
                // No transaction has ended, so no reader needs the log that has come since.
                position = last.position;
                shipped = shipped.reaches(position) ? position : shipped;
            }
            if (last.position.equals(position) && last.shipped.equals(shipped)) {
                since = samples.remove(samples.size() - 1).since;
            }
        }
        snapshot = report.snapshot();
        samples.add(new Sample(position, shipped, since, primary.round()));
        thinOut(primary.received());
    }

    /** The first sample stays, since a replica that is behind from the start must be able to reach one. */
    private void thinOut(long now) {
        for (int i = samples.size() - 3; i > 0; i--) {
            long from = samples.get(i).since;
            long until = samples.get(i + 2).since;
            if ((until - from) * PRECISION < now - until) {
                Sample later = samples.remove(i + 1);
                samples.set(i, new Sample(later.position, later.shipped, from, later.round));
            }
        }
    }

    Progress progressOf(Answer replica) {
        Position position = replica.report().position();
        int next = samples.size();
        while (next > 0 && !position.reaches(samples.get(next - 1).position)) {
            next--;
        }
        long covered = next == 0 ? 0 : samples.get(next - 1).round;
        // What the primary has not offered yet is no lag.
        while (next < samples.size() && position.reaches(samples.get(next).shipped)) {
            next++;
        }
        long lag = next == samples.size() ? 0 : Math.max(0, replica.asked() - samples.get(next).since);
        return new Progress(covered, lag, next > 0);
    }

    int size() {
        return samples.size();
    }
}
