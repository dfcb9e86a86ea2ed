package dev.millpond.jdbc.internal.stuck;

import java.io.InputStream;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The drivers whose sockets the pool can watch, through their documented properties and public methods. */
enum KnownDriver {
    PGJDBC("org.postgresql.Driver", "org.postgresql.ds.PGSimpleDataSource", "getBackendPID") {
        @Override
        void addDefaults(Class<?> source, String url, Map<String, Object> properties) {
            // The user's choices may also be in a service file, or in the driver's own file of defaults.
            ClassLoader loader =
                    Objects.requireNonNullElse(source.getClassLoader(), ClassLoader.getSystemClassLoader());
            if (isSet("service", url, properties)
                    || loader.getResource("org/postgresql/driverconfig.properties") != null) {
                return;
            }
            if (!isSet("tcpkeepalive", url, properties)) {
                properties.put("tcpKeepAlive", "true");
            }
            super.addDefaults(source, url, properties);
        }

        @Override
        Map<String, String> timeouts(long millis) {
            return super.timeouts((millis + 999) / 1000);
        }

        @Override
        Server server(Connection connection) {
            return Server.POSTGRESQL;
        }
    },

    MARIADB("org.mariadb.jdbc.Driver", "org.mariadb.jdbc.MariaDbDataSource", "getThreadId") {
        /** Its DataSource takes options only in its URL. */
        @Override
        void addFactory(Class<?> source, String url, Map<String, Object> properties) {
            if (DataSource.class.isAssignableFrom(source)) {
                properties.replaceAll(
                        (name, value) -> name.equalsIgnoreCase("url") ? WatchedSockets.nameIn(url) : value);
            } else {
                super.addFactory(source, url, properties);
            }
        }
    },

    /** Its socket factories have a type of its own, but it hands out its socket, and lets its input be replaced. */
    CONNECTOR_J("com.mysql.cj.jdbc.Driver", "com.mysql.cj.jdbc.MysqlDataSource", "getId") {
        @Override
        void addDefaults(Class<?> source, String url, Map<String, Object> properties) {}

        @Override
        @Nullable
        Link link(WatchedSockets.Opened opened) throws ReflectiveOperationException {
            if (!opened.connection().getClass().getSimpleName().equals("ConnectionImpl")) {
                return null; // It has several hosts, and a socket for each.
            }
            Object wire = call(call(call(opened.connection(), "getSession"), "getProtocol"), "getSocketConnection");
            Socket socket = (Socket) call(wire, "getMysqlSocket");
            Keepalive.hasten(socket);
            Link link = new Link(socket);
            InputStream input = (InputStream) call(wire, "getMysqlInput");
            Object watched = input.getClass().getConstructor(InputStream.class).newInstance(link.watch(input));
            wire.getClass().getMethod("setMysqlInput", input.getClass()).invoke(wire, watched);
            return link;
        }
    };

    private final String driverClass;
    private final String dataSourceClass;
    private final String greetingGetter;

    KnownDriver(String driverClass, String dataSourceClass, String greetingGetter) {
        this.driverClass = driverClass;
        this.dataSourceClass = dataSourceClass;
        this.greetingGetter = greetingGetter;
    }

    /** Finds a driver by its Driver or DataSource class. */
    static @Nullable KnownDriver of(Class<?> source) {
        String name = source.getName();
        return Stream.of(values())
                .filter(known -> known.driverClass.equals(name) || known.dataSourceClass.equals(name))
                .findFirst()
                .orElse(null);
    }

    /** Adds what the user has left unset to the properties of a login or of a DataSource. */
    void addDefaults(Class<?> source, String url, Map<String, Object> properties) {
        if (!isSet("socketfactory", url, properties) && WatchedSockets.offerTo(source)) {
            addFactory(source, url, properties);
        }
    }

    void addFactory(Class<?> source, String url, Map<String, Object> properties) {
        properties.put("socketFactory", WatchedSockets.class.getName());
    }

    private static boolean isSet(String lowerCaseName, String url, Map<String, Object> properties) {
        return url.toLowerCase(Locale.ROOT).contains(lowerCaseName + "=")
                || properties.keySet().stream().anyMatch(lowerCaseName::equalsIgnoreCase);
    }

    /** Returns the properties that limit each wait of a connection, from its login on. */
    Map<String, String> timeouts(long millis) {
        return Map.of("connectTimeout", Long.toString(millis), "socketTimeout", Long.toString(millis));
    }

    @Nullable
    Link link(WatchedSockets.Opened opened) throws ReflectiveOperationException {
        return opened.link();
    }

    Server server(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB") ? Server.MARIADB : Server.MYSQL;
    }

    /** Returns the session's number as the login gave it. A pooler makes up its own. */
    long greeting(Connection connection) throws ReflectiveOperationException {
        return ((Number) call(connection, greetingGetter)).longValue();
    }

    private static Object call(Object target, String getter) throws ReflectiveOperationException {
        return Objects.requireNonNull(target.getClass().getMethod(getter).invoke(target));
    }
}
