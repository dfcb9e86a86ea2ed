package dev.millpond.config.internal;

import java.net.UnknownHostException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Joins a failure and its causes into one text, leaving out a cause whose message has been quoted already. */
public final class Causes {
    private Causes() {}

    /** Returns the messages alone, as in {@code cannot connect: unknown host db}. */
    public static String messages(Throwable failure) {
        return join(failure, false, ": ");
    }

    /** Returns each message after its class, as in {@code IOException: cannot connect; caused by ...}. */
    public static String withTypes(Throwable failure) {
        return join(failure, true, "; caused by ");
    }

    private static String join(Throwable failure, boolean types, String separator) {
        String text = "";
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable each = failure; each != null && seen.add(each); each = each.getCause()) {
            String type = each.getClass().getSimpleName();
            String message = each.getMessage() == null ? "" : each.getMessage().strip();
            if (each instanceof UnknownHostException) {
                message = "unknown host " + message; // Its message is the bare name.
            }
            if (!text.contains(message.isEmpty() ? type : message)) {
                String part = message.isEmpty() ? type : types ? type + ": " + message : message;
                text = text.isEmpty() ? part : text.replaceFirst("\\.$", "") + separator + part;
            }
        }
        return text;
    }
}
