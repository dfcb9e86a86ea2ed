package dev.millpond.jdbc.internal.cluster;

/**
 * A report, and when it was made. Probes are numbered as they begin, over all servers.
 *
 * @param round the number of its probe
 * @param endRound the number of the last probe that had begun when it came
 * @param asked when its probe began
 * @param received when it came
 */
record Answer(Report report, long round, long endRound, long asked, long received) {
    boolean wasAskedAfter(Answer other) {
        return round > other.endRound;
    }
}
