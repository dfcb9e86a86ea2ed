package dev.millpond.jdbc.internal.session;

import java.lang.System.Logger.Level;

/** The warnings about how a data source is configured or used. */
public final class Warnings {
    private static final System.Logger LOGGER = System.getLogger("dev.millpond.jdbc");

    private Warnings() {}

    /** Logs a warning. */
    public static void warn(String message) {
        LOGGER.log(Level.WARNING, message);
    }

    /** Logs something that needs no remedy. */
    static void inform(String message) {
        LOGGER.log(Level.INFO, message);
    }

    /** Says that a value which cannot be honoured is treated as HikariCP treats it. */
    public static void replaced(String property, Object given, Object used) {
        warn(property + " is " + given + ", so " + used + " is used, as in HikariCP");
    }
}
