package dev.millpond.cli.shell;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The {@code --classpath} flag. */
public final class ClasspathOption {
    @Option(
            names = "--classpath",
            paramLabel = "PATH",
            split = "${sys:path.separator}",
            hideParamSyntax = true,
            description = "More drivers or classes: jars, class folders or 'folder/*', as for java -cp.")
    private List<String> entries = new ArrayList<>();

    /** Makes the entries visible through this thread's context class loader, which the pools use, and returns it. */
    public ClassLoader install() throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : entries) {
            for (Path path : expand(entry)) {
                urls.add(path.toUri().toURL());
            }
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), ClasspathOption.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        return loader;
    }

    private static List<Path> expand(String entry) throws IOException {
        boolean wildcard = entry.equals("*") || entry.endsWith(File.separator + "*");
        Path path = Path.of(wildcard ? entry.substring(0, entry.length() - 1) : entry);
        if (!Files.exists(path)) {
            throw new CommandFailure("--classpath names " + path + ", which does not exist");
        }
        if (!wildcard) {
            return List.of(path);
        }
        try (Stream<Path> files = Files.list(path)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }
}
