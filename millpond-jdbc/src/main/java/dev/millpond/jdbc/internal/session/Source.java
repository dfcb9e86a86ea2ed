package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Secrets;
import dev.millpond.config.Setting;
import dev.millpond.config.SettingsException;
import dev.millpond.jdbc.Credentials;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.SessionReset;
import dev.millpond.jdbc.internal.stuck.StuckCalls;
import dev.millpond.jdbc.internal.vendor.Dialects;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where connections come from: a driver and its URL, or a DataSource. */
public final class Source {
    private final ConnectionSpec spec;
    private final ClassLoader loader;
    private final @Nullable Driver driver;
    private final @Nullable DataSource dataSource;
    final StuckCalls stuckCalls;

    private Source(ConnectionSpec spec, ClassLoader loader, @Nullable Driver driver, @Nullable DataSource dataSource) {
        this.spec = spec;
        this.loader = loader;
        this.driver = driver;
        this.dataSource = dataSource;
        this.stuckCalls = watchOf(driver != null ? driver : Objects.requireNonNull(dataSource), spec);
    }

    private static StuckCalls watchOf(Object source, ConnectionSpec spec) {
        return new StuckCalls(spec.settings().get(JdbcSettings.FREE_STUCK_CALLS) ? source.getClass() : null);
    }

    /**
     * Finds the source, in HikariCP's order of precedence, without connecting.
     *
     * @throws IllegalArgumentException if the spec names none, or a class or property that is not there
     * @throws SQLException if no driver takes the URL, or the JNDI name is unbound
     */
    public static Source of(ConnectionSpec spec, ClassLoader loader) throws SQLException {
        String url = spec.text(JdbcSettings.URL);
        String driverClass = spec.text(JdbcSettings.DRIVER_CLASS_NAME);
        if (spec.dataSource() != null) {
            return new Source(spec, loader, null, spec.dataSource());
        }
        if (spec.text(JdbcSettings.DATA_SOURCE_CLASS_NAME) != null) {
            if (driverClass != null) {
                throw new SettingsException(
                        "cannot use ",
                        JdbcSettings.DRIVER_CLASS_NAME,
                        " and ",
                        JdbcSettings.DATA_SOURCE_CLASS_NAME,
                        " together.");
            }
            return new Source(spec, loader, null, build(spec, spec.properties(), loader));
        }
        if (url != null) {
            return new Source(spec, loader, findDriver(url, driverClass, loader), null);
        }
        if (spec.jndiName() != null) {
            return new Source(spec, loader, null, lookUp(spec.jndiName()));
        }
        throw new IllegalArgumentException(
                "jdbcUrl (url), dataSource, dataSourceClassName or dataSourceJNDI is required");
    }

    private static DataSource build(ConnectionSpec spec, Map<String, Object> properties, ClassLoader loader) {
        Setting<String> setting = JdbcSettings.DATA_SOURCE_CLASS_NAME;
        DataSource built = Beans.create(setting.name(), spec.settings().get(setting), DataSource.class, loader);
        Map<String, Object> values = new LinkedHashMap<>(properties);
        String url = values.entrySet().stream()
                .filter(property -> property.getKey().equalsIgnoreCase("url"))
                .map(property -> property.getValue().toString())
                .findFirst()
                .orElse("");
        watchOf(built, spec).addDefaults(url, values);
        try {
            values.forEach((name, value) -> Beans.set(built, name, value, loader));
        } catch (IllegalArgumentException refused) {
            // Without its cause, in which a vendor may quote a URL.
            throw new IllegalArgumentException(new Scrubber(spec).scrub(String.valueOf(refused.getMessage())));
        }
        return built;
    }

    private static Driver findDriver(String url, @Nullable String className, ClassLoader loader) throws SQLException {
        Dialects.of(url).checkUrl(url);
        // DriverManager shows only the drivers that our own class loader can see.
        Stream<Driver> drivers = className != null
                ? Stream.of(Beans.create("driverClassName", className, Driver.class, loader))
                : Stream.concat(
                        DriverManager.drivers(),
                        ServiceLoader.load(Driver.class, loader).stream().map(ServiceLoader.Provider::get));
        String who = className != null ? className + " does not accept" : "No driver on the class path accepts";
        return drivers.filter(driver -> accepts(driver, url))
                .findFirst()
                .orElseThrow(() -> new SQLException(who + " the URL " + Secrets.mask(url), "08001"));
    }

    private static boolean accepts(Driver driver, String url) {
        try {
            return driver.acceptsURL(url);
        } catch (SQLException | RuntimeException unreadable) {
            return false;
        }
    }

    @SuppressWarnings("BanJNDI") // The application names it in code; configuration files cannot.
    private static DataSource lookUp(String name) throws SQLException {
        try {
            if (new InitialContext().lookup(name) instanceof DataSource found) {
                return found;
            }
            throw new SQLException("dataSourceJNDI: " + name + " is not a DataSource", "08001");
        } catch (NamingException e) {
            throw new SQLException("dataSourceJNDI: cannot look up " + name + ": " + e, "08001", e);
        }
    }

    /** Returns the DataSource, unless connections come from a driver. */
    public @Nullable DataSource dataSource() {
        return dataSource;
    }

    /** Returns the class that makes connections. */
    String className() {
        return (driver != null ? driver : Objects.requireNonNull(dataSource))
                .getClass()
                .getName();
    }

    /** Returns the properties that limit the waits of one login. A DataSource has its own, for all logins. */
    Map<String, String> timeouts(int millis) {
        return driver == null ? Map.of() : stuckCalls.timeouts(millis);
    }

    Connection connect(Credentials login, Map<String, String> rotating) throws SQLException {
        Map<String, Object> properties = new HashMap<>(spec.properties());
        properties.putAll(rotating);
        Connection connection;
        if (driver != null) {
            String url = spec.settings().get(JdbcSettings.URL);
            Dialects.of(className(), url).driverDefaults(url).forEach((name, value) -> {
                if (!url.contains(name)) {
                    properties.putIfAbsent(name, value);
                }
            });
            stuckCalls.addDefaults(url, properties);
            connection = connect(driver, url, withLogin(properties, login));
        } else {
            boolean built = spec.dataSource() == null && spec.text(JdbcSettings.DATA_SOURCE_CLASS_NAME) != null;
            DataSource from =
                    built && !rotating.isEmpty() ? build(spec, properties, loader) : Objects.requireNonNull(dataSource);
            connection = connect(from, login);
        }
        if (connection == null) {
            throw new SQLException(className() + " returned no connection", "08001");
        }
        return connection;
    }

    private @Nullable Connection connect(Driver from, String url, Properties properties) throws SQLException {
        Connection resettable =
                wantsResets() ? Dialects.of(className()).connectResettable(from, url, properties) : null;
        return resettable != null ? resettable : from.connect(url, properties);
    }

    private @Nullable Connection connect(DataSource from, Credentials login) throws SQLException {
        Connection resettable = wantsResets()
                ? Dialects.of(className()).connectResettable(from, login.username(), login.password())
                : null;
        if (resettable != null) {
            return resettable;
        }
        return login.username() == null ? from.getConnection() : from.getConnection(login.username(), login.password());
    }

    private boolean wantsResets() {
        return spec.settings().get(JdbcSettings.SESSION_RESET) != SessionReset.NEVER;
    }

    private static Properties withLogin(Map<String, Object> values, Credentials login) {
        Properties properties = new Properties();
        // Drivers read with getProperty, which overlooks a number or a flag that is not text.
        values.forEach((name, value) ->
                properties.put(name, value instanceof Number || value instanceof Boolean ? value.toString() : value));
        String username = login.username();
        if (username != null) {
            properties.put("user", username);
            properties.replace("username", username);
        }
        if (login.password() != null) {
            properties.put("password", login.password());
        }
        return properties;
    }
}
