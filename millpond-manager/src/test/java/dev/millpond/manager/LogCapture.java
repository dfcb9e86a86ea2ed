package dev.millpond.manager;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/** Takes what the manager or another logger logs, until it is closed. */
final class LogCapture implements AutoCloseable {
    private final Logger log;
    private final List<String> lines = new CopyOnWriteArrayList<>();

    LogCapture() {
        this("dev.millpond.manager");
    }

    LogCapture(String logger) {
        log = Logger.getLogger(logger);
        log.setFilter(line -> !lines.add(line.getMessage()));
    }

    String text() {
        return String.join("\n", lines);
    }

    @Override
    public void close() {
        log.setFilter(null);
    }
}
