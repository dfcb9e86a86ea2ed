package dev.millpond.cli.sql;

import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.config.Secrets;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A database and a login. The string form is its address, with any password masked. */
public record Database(
        String url, @Nullable String user, @Nullable String password) {
    /** The schemes of the drivers in the jar. */
    public static final List<String> BUILT_IN = List.of("postgresql", "mariadb", "sqlserver", "h2", "sqlite");

    /** SQLite's flags READWRITE and URI, without CREATE. */
    private static final int SQLITE_OPEN_EXISTING = 0x02 | 0x40;

    /** Takes a database from flags and the environment, and throws a {@link CommandFailure} if it has no driver. */
    public static Database fromFlags(String url, @Nullable String user, ClassLoader drivers) throws SQLException {
        Database database = new Database(url.strip(), user, System.getenv(Redactor.PASSWORD_VARIABLE));
        if (hasDriver(database.url, drivers)) {
            return database;
        }
        throw new CommandFailure("no driver accepts the URL " + database + ". It should look like"
                + " jdbc:postgresql://host:5432/name; drivers for " + String.join(", ", BUILT_IN) + " are"
                + " built in, and --classpath adds others");
    }

    /** Tells whether any driver accepts the URL. */
    public static boolean hasDriver(String url, ClassLoader drivers) throws SQLException {
        try {
            for (Driver driver : ServiceLoader.load(Driver.class, drivers)) {
                if (driver.acceptsURL(url)) {
                    return true;
                }
            }
            return false;
        } catch (ServiceConfigurationError | LinkageError broken) {
            throw new CommandFailure("a driver on --classpath cannot be loaded", broken);
        }
    }

    /** Returns the URL to connect with. Left alone, H2 and SQLite would create a database at a mistyped path. */
    public String existingUrl() {
        String lower = url.toLowerCase(Locale.ROOT);
        if (lower.startsWith("jdbc:h2:") && !lower.contains("mem:") && !lower.contains("ifexists=")) {
            return url + ";IFEXISTS=TRUE";
        }
        if (lower.startsWith("jdbc:sqlite:") && !lower.contains("memory") && !lower.contains("mode=")) {
            return url + (url.contains("?") ? "&" : "?") + "open_mode=" + SQLITE_OPEN_EXISTING;
        }
        return url;
    }

    Connection connect(DataSource source) {
        try {
            return source.getConnection();
        } catch (SQLException | RuntimeException e) {
            throw new CommandFailure("cannot connect to " + this, e);
        }
    }

    @Override
    public String toString() {
        return Secrets.mask(url);
    }
}
