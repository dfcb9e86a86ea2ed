package dev.millpond.tuxedo;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A failure that Jolt reported. Its cause is Jolt's own exception. */
public final class TuxedoException extends RuntimeException {
    static final String UNKNOWN = "UNKNOWN";
    static final String SERVICE_FAILED = "TPESVCFAIL";

    /** The errors that speak of one request and leave the session in step with its server. */
    private static final Set<String> HARMLESS = Set.of(
            SERVICE_FAILED,
            "TPESVCERR",
            "TPENOENT",
            "TPEINVAL",
            "TPEITYPE",
            "TPEOTYPE",
            "TPEPERM",
            "TPELIMIT",
            "TPEBLOCK",
            "TPETRAN",
            "TPEABORT");

    private final String error;
    private final transient @Nullable TuxedoReply reply;

    TuxedoException(String message, String error, @Nullable TuxedoReply reply, @Nullable Throwable cause) {
        super(message, cause);
        this.error = error;
        this.reply = reply;
    }

    /** Returns the name of the error, such as {@code TPENOENT}, or {@code UNKNOWN} if Jolt gave none. */
    public String error() {
        return error;
    }

    /** Tells whether the error breaks the session. The request may or may not have run; the pool never repeats it. */
    public boolean isFatal() {
        return !HARMLESS.contains(error);
    }

    boolean mayMeanLostConnection() {
        return isFatal() && !error.equals("TPETIME");
    }

    /** Returns what the service sent back, if it ran and reported a failure of its own ({@code TPESVCFAIL}). */
    public Optional<TuxedoReply> reply() {
        return Optional.ofNullable(reply);
    }
}
