package dev.millpond.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds the installed programs that tests need. */
public final class Programs {
    private Programs() {}

    /**
     * Finds a program in the given folders, on the {@code PATH} or in {@code /usr/sbin}.
     *
     * @throws TestAbortedException if it is missing, which skips the test with the name of the package to install
     */
    public static Path require(String program, String debianPackage, Path... folders) {
        String path = Objects.requireNonNullElse(System.getenv("PATH"), "") + File.pathSeparator + "/usr/sbin";
        return Stream.concat(
                        Stream.of(folders),
                        Stream.of(path.split(File.pathSeparator, -1)).map(Path::of))
                .filter(Path::isAbsolute)
                .map(folder -> folder.resolve(program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new TestAbortedException(
                        program + " is not installed: install the Debian package " + debianPackage));
    }
}
