package dev.millpond.benchmarks.speed;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.pool.Pool;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;

/** A version of Millpond: where the classes of its core and jdbc modules are. */
record Build(String name, Path core, Path jdbc) {
    /** The build that this JVM has loaded. */
    static Build loaded() {
        return new Build("now", origin(Pool.class), origin(MillpondDataSource.class));
    }

    /** Exports a commit to a new folder under {@code parent}, and builds it there. */
    static Build of(String commit, Path parent) throws IOException, InterruptedException {
        Path tree = Files.createTempDirectory(parent, "baseline-").toRealPath();
        String archive = tree.resolve("source.tar").toString();
        run(Path.of("."), "git", "archive", "--output", archive, "--end-of-options", commit);
        run(tree, "tar", "-xf", archive);
        run(tree, "mvn", "-B", "-q", "-Dquick", "-Dmaven.test.skip", "-pl", "millpond-jdbc", "-am", "package");
        return new Build(
                commit, tree.resolve("millpond-core/target/classes"), tree.resolve("millpond-jdbc/target/classes"));
    }

    String locations() {
        return core + File.pathSeparator + jdbc;
    }

    /** Returns the class path with this build in place of the loaded one. */
    String substituteIn(String classPath) {
        Build loaded = loaded();
        return Arrays.stream(classPath.split(File.pathSeparator))
                .map(Path::of)
                .map(entry -> entry.equals(loaded.core) ? core : entry.equals(loaded.jdbc) ? jdbc : entry)
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static Path origin(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private static void run(Path directory, String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        process.getInputStream().transferTo(System.err); // Standard output is for the tables.
        if (process.waitFor() != 0) {
            throw new IOException("Could not build the baseline, because this failed: " + String.join(" ", command));
        }
    }
}
