package dev.millpond.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what one pool and its keys log at INFO and above. */
public final class LogCapture extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.millpond");
    private final List<LogRecord> records = new CopyOnWriteArrayList<>();
    private final String pool;
    private final Consumer<LogRecord> onLine;

    public LogCapture(String pool) {
        this(pool, record -> {});
    }

    public LogCapture(String pool, Consumer<LogRecord> onLine) {
        this.pool = pool;
        this.onLine = onLine;
        logger.addHandler(this);
    }

    public List<LogRecord> records() {
        return records;
    }

    public List<String> lines() {
        return records.stream().map(LogRecord::getMessage).toList();
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getMessage().startsWith(pool + ": ") || record.getMessage().startsWith(pool + "[")) {
            records.add(record);
            onLine.accept(record);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
