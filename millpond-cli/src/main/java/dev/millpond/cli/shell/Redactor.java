package dev.millpond.cli.shell;

import dev.millpond.config.Secrets;
import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.internal.Causes;
import java.util.List;
import java.util.Objects;

/** Strikes the user's passwords, from the environment or inside the URL, out of text that others wrote. */
public final class Redactor {
    /** The environment variable that holds the database's password. */
    public static final String PASSWORD_VARIABLE = "MILLPOND_PASSWORD";

    private static final Setting<String> URL = Setting.text("url", "The database's address.");
    private static final Setting<String> PASSWORD = Setting.secret("password", "The database's password.");

    private final Settings secrets;

    public Redactor(String url) {
        secrets = Settings.defaults()
                .with(URL, url.strip())
                .with(PASSWORD, Objects.requireNonNullElse(System.getenv(PASSWORD_VARIABLE), ""));
    }

    /** Masks the passwords in a text. */
    public String scrub(String text) {
        return Secrets.scrub(text, secrets, List.of(URL, PASSWORD));
    }

    /** Joins the messages of a failure and its causes into one line, with no repeats and no passwords. */
    public String explain(Throwable failure) {
        return oneLine(scrub(Causes.messages(failure)));
    }

    /** Replaces line breaks, and the control characters that a terminal would obey, with spaces. */
    public static String oneLine(String text) {
        return text.replaceAll("[\\s\\p{Cc}]+", " ").strip();
    }
}
