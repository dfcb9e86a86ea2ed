package dev.millpond.cli.check;

import dev.millpond.cli.sql.Database;
import dev.millpond.config.Settings;
import dev.millpond.config.internal.Spelling;
import dev.millpond.jdbc.JdbcSettings;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Why no driver at hand accepts a pool's JDBC URL. An offline reading lets that pass, since the driver may just be missing.
 *
 * @param isMistake false if it may work where the pool runs
 * @param message shows only the URL's scheme, since the rest may hold a secret
 */
record UrlDoubt(boolean isMistake, String message) {
    private static final Pattern SCHEME = Pattern.compile("jdbc:([\\w+-]*)");
    private static final List<String> WELL_KNOWN = Stream.concat(
                    Database.BUILT_IN.stream(), Stream.of("mysql", "oracle"))
            .toList();

    static Optional<UrlDoubt> of(Settings settings, ClassLoader drivers) throws SQLException {
        String url = settings.find(JdbcSettings.URL).orElse("");
        Matcher start = SCHEME.matcher(url);
        if (!start.lookingAt() || settings.isSet(JdbcSettings.DRIVER_CLASS_NAME) || Database.hasDriver(url, drivers)) {
            return Optional.empty();
        }
        String scheme = start.group(1);
        if (Database.BUILT_IN.contains(scheme)) {
            // The URL may need what is not here, such as a secret file or PostgreSQL's service file.
            return Optional.of(
                    new UrlDoubt(false, "the driver for jdbc:" + scheme + " does not accept the rest of it"));
        }
        // A scheme that only extends a known one, as mysql+srv and postgresql_postGIS do, is no slip.
        boolean isSlip = WELL_KNOWN.stream().noneMatch(scheme::startsWith)
                && Spelling.meant(scheme, WELL_KNOWN).isPresent();
        String advice =
                isSlip ? Spelling.suggest(scheme, WELL_KNOWN) : ", so it was not checked; --classpath adds drivers";
        return Optional.of(new UrlDoubt(isSlip, "no driver here accepts jdbc:" + scheme + advice));
    }
}
