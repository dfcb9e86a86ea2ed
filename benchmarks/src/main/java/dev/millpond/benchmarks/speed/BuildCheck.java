package dev.millpond.benchmarks.speed;

import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.IterationType;

/** Fails a fork that ran the wrong build of Millpond. It is a profiler because JMH runs those inside every fork. */
public final class BuildCheck implements InternalProfiler {
    private final String expected;

    /** JMH calls this with the locations of the build that the fork should load. */
    public BuildCheck(String expected) {
        this.expected = expected;
    }

    @Override
    public String getDescription() {
        return "Checks where Millpond's classes came from";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    public List<Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        // The check loads classes, which could change the compiled code, so it waits until the measurement is over.
        if (iteration.getType() == IterationType.MEASUREMENT) {
            String actual = Build.loaded().locations();
            if (!actual.equals(expected)) {
                throw new IllegalStateException("The fork loaded Millpond from " + actual + ", not from " + expected);
            }
        }
        return List.of();
    }
}
