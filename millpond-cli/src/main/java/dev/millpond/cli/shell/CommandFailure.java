package dev.millpond.cli.shell;

/** Ends a command with one line for its user: this message, then those of its causes, with secrets masked. */
public final class CommandFailure extends RuntimeException {
    public CommandFailure(String message) {
        super(message);
    }

    public CommandFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
