package dev.millpond.benchmarks.speed;

import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The results of single-shot benchmarks, which JMH reports under the fields' names. */
@State(Scope.Thread)
@AuxCounters(AuxCounters.Type.EVENTS)
public class Readings {
    public double longestWaitMillis;
    public double borrowsPerSecond;
    public double percentOfCore;
    public double roundTrips;

    void record(Crowd crowd) {
        longestWaitMillis = crowd.longestWaitNanos() / 1e6;
        borrowsPerSecond = crowd.borrowsPerSecond();
    }
}
