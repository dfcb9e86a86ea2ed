package dev.millpond.cli.report;

import dev.millpond.cli.shell.CommandFailure;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --report} flag. */
public final class ReportOption {
    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also draw the run, as one self-contained HTML page.")
    private @Nullable Path file;

    /** Fails now if writing would fail after the run. It leaves the file as it was. */
    public void checkWritable() {
        if (file == null) {
            return;
        }
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(file)) {
            throw new CommandFailure("--report " + file + " is a folder; name a file");
        }
        if (!Files.isDirectory(folder)) {
            throw new CommandFailure("--report " + file + " cannot be written: there is no folder " + folder);
        }
        try {
            if (Files.exists(file)) {
                Files.write(file, new byte[0], StandardOpenOption.APPEND);
            } else {
                Files.delete(Files.createFile(file));
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    /** Writes the page, if the flag was given, and says where. */
    public void write(Page page, PrintWriter out) {
        if (file == null) {
            return;
        }
        try {
            Files.writeString(file, page.toHtml());
        } catch (IOException e) {
            throw unwritable(e);
        }
        out.println("Report: " + file);
    }

    private CommandFailure unwritable(IOException cause) {
        return new CommandFailure("--report " + file + " cannot be written: " + cause);
    }
}
