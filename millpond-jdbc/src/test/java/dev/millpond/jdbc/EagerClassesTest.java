package dev.millpond.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A class whose initialiser overflows a borrower's stack stays unusable, so none may be left for a borrower to run. */
class EagerClassesTest {
    private static final Path CLASSES = Path.of("target/classes");

    /** Opens a pool and borrows nothing. */
    public static void main(String[] args) throws Exception {
        try (MillpondDataSource pool = new MillpondDataSource()) {
            pool.setDataSource(new SpyDriver().dataSource());
            pool.start();
        }
    }

    @Test
    void openingAConnectionRunsEveryStaticInitialiser() throws Exception {
        String log = Fork.run("-Xlog:class+init=info", getClass());

        List<String> withInitialiser = new ArrayList<>();
        try (Stream<Path> files = Files.walk(CLASSES)) {
            for (Path file : files.toList()) {
                String name = CLASSES.relativize(file).toString().replace(File.separatorChar, '/');
                if (name.matches(".*/(handle|session|sql|vendor)/.*class")
                        && Files.readString(file, ISO_8859_1).contains("<clinit>")) {
                    withInitialiser.add(name.replace(".class", ""));
                }
            }
        }
        assertThat(withInitialiser)
                .isNotEmpty()
                .filteredOn(name -> name.contains("/handle/") || !log.contains("Initializing '" + name + "'"))
                .isEmpty();
    }
}
