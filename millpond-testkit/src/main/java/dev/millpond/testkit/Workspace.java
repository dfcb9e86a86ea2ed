package dev.millpond.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A temporary folder and the one process at a time that runs in it. Neither outlives the JVM. Not thread-safe. */
final class Workspace implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /**
     * Reads the id of the running process (a blank line for none) until its input closes, and then cleans up. The system
     * closes that pipe however the JVM ends, even when no shutdown hook runs.
     */
    private static final String JANITOR = """
            trap '' HUP INT TERM
            pid=
            while read -r line; do pid=$line; done
            if [ -n "$pid" ] && kill -s "$2" "$pid"; then
              tries=0
              while [ $((tries += 1)) -le 50 ] && kill -s 0 "$pid"; do sleep 0.1; done
            fi
            rm -rf -- "$1"
            """;

    private final Path folder;
    private final List<String> userSwitch;
    private final String killSignal;
    private final Process janitor;
    private @Nullable Process process;

    /**
     * Makes the folder.
     *
     * @param userForRoot who runs the processes when the JVM runs as root, for programs that refuse root
     * @param killSignal the signal that ends a process, and its children, at once
     */
    Workspace(String name, @Nullable String userForRoot, String killSignal) {
        boolean switchUser = userForRoot != null && "root".equals(System.getProperty("user.name"));
        // Unlike su, setpriv becomes the program, so signals reach it.
        this.userSwitch = switchUser
                ? List.of(
                        Programs.require("setpriv", "util-linux").toString(),
                        "--reuid=" + userForRoot,
                        "--regid=" + userForRoot,
                        "--clear-groups")
                : List.of();
        this.killSignal = killSignal;
        try {
            folder = Files.createTempDirectory("millpond-" + name + "-");
            janitor = new ProcessBuilder("/bin/sh", "-c", JANITOR, "janitor", folder.toString(), killSignal)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.DISCARD)
                    .start();
            if (switchUser) {
                Files.setOwner(
                        folder,
                        folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(userForRoot));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Path path(String name) {
        return folder.resolve(name);
    }

    Path write(String name, String text) {
        try {
            return Files.setOwner(Files.writeString(path(name), text), Files.getOwner(folder));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Returns all that the processes have printed. */
    String log() {
        try {
            return Files.exists(path("log")) ? new String(Files.readAllBytes(path("log")), UTF_8) : "";
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    boolean isRunning() {
        return process != null && process.isAlive();
    }

    /** Runs a program to its end. */
    void run(Object... command) {
        Process started = launch(List.of(command));
        awaitExit(started);
        if (started.exitValue() != 0) {
            throw new IllegalStateException(command[0] + " failed:\n" + log());
        }
    }

    /** Starts a server, and waits until it prints that it is ready. */
    void start(List<?> command, String readyText) {
        int from = log().length();
        Process started = launch(command);
        await(() -> !started.isAlive() || log().indexOf(readyText, from) >= 0);
        if (!started.isAlive()) {
            awaitExit(started);
            throw new IllegalStateException(command.get(0) + " did not start:\n" + log().substring(from));
        }
    }

    /** Signals the process, if there is one, and waits for its end. */
    void end(String signal) {
        Process running = process;
        if (running != null) {
            if (running.isAlive()) {
                try {
                    new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal + " " + running.pid()).start();
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
            awaitExit(running);
        }
    }

    void kill() {
        end(killSignal);
    }

    @Override
    public void close() {
        try (var input = janitor.getOutputStream()) {
            kill();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        await(() -> !janitor.isAlive());
    }

    private Process launch(List<?> command) {
        if (!janitor.isAlive()) {
            throw new IllegalStateException("The server is closed");
        }
        List<String> words = new ArrayList<>(userSwitch);
        command.stream().map(Object::toString).forEach(words::add);
        try {
            ProcessBuilder builder = new ProcessBuilder(words)
                    .directory(folder.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(path("log").toFile()));
            builder.environment().put("LC_ALL", "C"); // Readiness is read from the log, in English.
            Process started = builder.start();
            process = started;
            tellJanitor(Long.toString(started.pid()));
            return started;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void awaitExit(Process ending) {
        await(() -> !ending.isAlive());
        process = null;
        tellJanitor("");
    }

    private void tellJanitor(String pid) {
        try {
            janitor.getOutputStream().write((pid + "\n").getBytes(UTF_8));
            janitor.getOutputStream().flush();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void await(BooleanSupplier done) {
        try {
            if (!Polling.until(PATIENCE, done)) {
                throw new IllegalStateException("Gave up waiting for the process in " + folder + ":\n" + log());
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for the process in " + folder, interrupted);
        }
    }
}
