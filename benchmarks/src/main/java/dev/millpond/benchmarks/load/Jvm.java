package dev.millpond.benchmarks.load;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The JVM that measures, and others like it. */
public final class Jvm {
    private Jvm() {}

    /** Names the JDK and the machine, for the head of a report. */
    public static String describe() {
        return "JDK %s, %d cores, %s"
                .formatted(
                        Runtime.version(), Runtime.getRuntime().availableProcessors(), System.getProperty("os.arch"));
    }

    /** Collects the garbage, and returns the bytes that are left. */
    public static long heapInUse() {
        System.gc();
        // As the collection left it, so that what has been allocated since does not count.
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    /** Starts a main class in a JVM of its own, with this one's class path and standard error. */
    public static Process fork(List<String> options, Class<?> main, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        for (Object argument : arguments) {
            command.add(argument.toString());
        }
        return new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
    }
}
