package dev.millpond.tuxedo;

import dev.millpond.config.Setting;
import dev.millpond.config.internal.Declarations;
import java.time.Duration;
import java.util.List;

/** The settings of a Tuxedo pool. Each has a {@link TuxedoPoolBuilder} method or argument of the same name. */
final class TuxedoSettings {
    private static final Declarations DECLARED = new Declarations();

    static final Setting<List<String>> ADDRESSES = DECLARED.add(Setting.list(
                    "addresses", "The Jolt listeners; new sessions take them in turn, and skip those that are down.")
            .allowing(
                    "a list of one or more //host:port",
                    list -> !list.isEmpty() && list.stream().allMatch(TuxedoSettings::isAddress))
            .required());

    static final Setting<String> USERNAME = DECLARED.add(Setting.text("username", "The user who logs on."));

    static final Setting<String> ROLE =
            DECLARED.add(Setting.text("role", "The user's role, which Tuxedo calls the client name."));

    static final Setting<String> PASSWORD = DECLARED.add(Setting.secret("password", "The user's password."));

    static final Setting<String> APPLICATION_PASSWORD =
            DECLARED.add(Setting.secret("applicationPassword", "The application's password."));

    static final Setting<Duration> SEND_TIMEOUT = DECLARED.add(Setting.duration(
            "sendTimeout", Duration.ofSeconds(10), "The limit on sending a request, rounded up to seconds."));

    static final Setting<Duration> RECEIVE_TIMEOUT = DECLARED.add(Setting.duration(
            "receiveTimeout", Duration.ofMinutes(2), "How long a call waits for its reply, rounded up to seconds."));

    static final Setting<String> PING_SERVICE = DECLARED.add(
            Setting.text("pingService", "A harmless service, called with no fields to check an idle session."));

    static final List<Setting<?>> ALL = DECLARED.all();

    private TuxedoSettings() {}

    private static boolean isAddress(String text) {
        if (!text.matches("(//)?[^\\s/@,]+:\\d{1,5}")) {
            return false;
        }
        int port = Integer.parseInt(text.substring(text.lastIndexOf(':') + 1));
        return port >= 1 && port <= 65_535;
    }

    /** Converts a time to Jolt's unit, rounding up, because Jolt takes 0 as no limit. */
    static int seconds(Duration time) {
        return (int) Math.min(Integer.MAX_VALUE, (Setting.nanos(time) + 999_999_999) / 1_000_000_000);
    }
}
