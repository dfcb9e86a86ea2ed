package dev.millpond.examples.pools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.monitor.WorkloadStats;
import dev.millpond.pool.Pool;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedPoolsTest {
    @Test
    void theSamplesRun() throws Exception {
        List<String> words = new Parser().parse("select 1");
        try (Pool<Parser> parsers = SharedPools.shedding()) {
            assertThat(SharedPools.workloads(parsers)).isEqualTo(words);
            assertThat(SharedPools.callAsync(parsers, Runnable::run).get()).isEqualTo(words);
            assertThat(SharedPools.acquireAsync(parsers, Runnable::run).get()).isEqualTo(words);
            assertThat(parsers.stats().workloads()).map(WorkloadStats::borrows).containsExactly(2L, 0L, 1L);
        }
    }
}
