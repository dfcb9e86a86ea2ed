package dev.millpond.benchmarks.speed;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One benchmark method, with its number of threads and its pool size. */
record Workload(Class<?> benchmark, String method, int threads, int size) {
    private static final String CLASS_PATH = "java.class.path";

    boolean needsVirtualThreads() {
        return benchmark == VirtualTaskBenchmark.class
                || List.of("virtual", "freshVirtualThread", "manyWaiters", "manyOnSemaphore")
                        .contains(method);
    }

    /** Runs one subject in a fresh JVM, on one build of Millpond. */
    RunResult fork(String subject, Build build, List<String> jvmArguments, List<String> profilers)
            throws RunnerException {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote(benchmark.getName() + "." + method) + "$")
                .param("subject", subject)
                .param("size", Integer.toString(size))
                .threads(threads)
                .forks(1)
                .timeUnit(TimeUnit.MICROSECONDS)
                .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+UseG1GC")
                .jvmArgsAppend(jvmArguments.toArray(String[]::new))
                .addProfiler(GCProfiler.class)
                .addProfiler(BuildCheck.class, build.locations())
                .timeout(TimeValue.seconds(30))
                .shouldFailOnError(true)
                .verbosity(profilers.isEmpty() ? VerboseMode.SILENT : VerboseMode.NORMAL);
        profilers.forEach(options::addProfiler);
        if (isSingleShot()) {
            options.warmupIterations(warmUpShots()).measurementIterations(1);
        } else {
            options.warmupIterations(2)
                    .warmupTime(TimeValue.milliseconds(warmUpMillis(subject) / 2))
                    .measurementIterations(1)
                    .measurementTime(TimeValue.seconds(1));
        }
        // JMH has no option for a fork's class path: it copies this property.
        String own = System.getProperty(CLASS_PATH);
        System.setProperty(CLASS_PATH, build.substituteIn(own));
        try {
            return new Runner(options.build()).runSingle();
        } finally {
            System.setProperty(CLASS_PATH, own);
        }
    }

    /** A shot of lateness runs only 2,000 tasks, and a crowd leaves the compiler's threads little time. */
    private int warmUpShots() {
        return switch (method) {
            case "idlePools" -> 0;
            case "lateness", "manyWaiters", "manyOnSemaphore" -> 3;
            default -> 1;
        };
    }

    private long warmUpMillis(String subject) {
        if (threads >= 8) {
            return 6000; // The compiler's threads get little time beside many busy ones.
        }
        // A driver has much to compile, and so have the wait queue, through which workloads borrow, and a tick.
        // Many timers, keys or virtual threads also take a few collections to settle in the heap.
        List<Class<?>> slowToSettle = List.of(
                PostgresBenchmark.class,
                ScaleBenchmark.class,
                TimerBenchmark.class,
                OrderBenchmark.class,
                VirtualTaskBenchmark.class);
        if (slowToSettle.contains(benchmark) || subject.equals(ConnectionSource.WITH_WORKLOADS)) {
            return 3000;
        }
        return threads > 1 ? 1600 : 1000;
    }

    private boolean isSingleShot() {
        return Arrays.stream(benchmark.getMethods())
                .filter(candidate -> candidate.getName().equals(method))
                .map(found -> found.isAnnotationPresent(BenchmarkMode.class) ? found : benchmark)
                .map(element -> element.getAnnotation(BenchmarkMode.class))
                .anyMatch(mode -> mode != null && mode.value()[0] == Mode.SingleShotTime);
    }
}
