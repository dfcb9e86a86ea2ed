package dev.millpond.jdbc.internal.cluster;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingsException;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One listed server.
 *
 * @param name its host and port, and its database if another entry has the same two; it holds no secret
 * @param database what its URL calls the database
 * @param url its URL, which may hold a secret
 */
record Address(String name, String database, String url, Replication replication) {
    private static final int MOST_REPLICAS = 64;

    private static final Pattern VENDOR = Pattern.compile("jdbc:(?:[\\w-]+:)*?(postgresql|mariadb|mysql)[:+].*");

    /** A mode between the vendor and the host, such as {@code loadbalance:}, is one for several hosts. */
    private static final Pattern ONE_HOST = Pattern.compile("jdbc:(?:[\\w-]+:)*?(?:postgresql|mariadb|mysql)://"
            + "(?:[^/?@]*@)?(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?"
            + "(?:/(?<database>[\\w.%-]*+)[^?@]*)?(?:\\?.*)?");

    /**
     * Returns the server of {@code url}, and then the replicas. An error quotes no URL.
     *
     * @throws SettingsException if they cannot be routed over
     */
    static List<Address> allOf(ConnectionSpec spec) {
        String url = spec.text(JdbcSettings.URL);
        if (url == null || spec.dataSource() != null || spec.text(JdbcSettings.DATA_SOURCE_CLASS_NAME) != null) {
            throw new SettingsException(JdbcSettings.REPLICAS, " need ", JdbcSettings.URL, ", and no DataSource");
        }
        List<String> replicas = spec.settings().get(JdbcSettings.REPLICAS);
        if (replicas.size() > MOST_REPLICAS) {
            throw new SettingsException(JdbcSettings.REPLICAS, ": at most ", MOST_REPLICAS, " may be listed");
        }
        List<Address> all = new ArrayList<>(List.of(of(url, JdbcSettings.URL, "it")));
        for (String replica : replicas) {
            Address next = of(replica.strip(), JdbcSettings.REPLICAS, "entry " + all.size());
            if (next.replication != all.get(0).replication) {
                throw new SettingsException(
                        JdbcSettings.REPLICAS,
                        ": " + next.name + " is another kind of database than ",
                        JdbcSettings.URL);
            }
            if (all.stream().anyMatch(other -> other.longName().equalsIgnoreCase(next.longName()))) {
                throw new SettingsException(JdbcSettings.REPLICAS, ": " + next.name + " is listed twice");
            }
            all.add(next);
        }
        return all.stream().map(address -> address.namedAmong(all)).toList();
    }

    /** A proxy such as PgBouncer may offer several servers on one port, each as a database. */
    private Address namedAmong(List<Address> all) {
        boolean sharesPort =
                all.stream().filter(other -> other.name.equals(name)).count() > 1;
        return sharesPort ? new Address(longName(), database, url, replication) : this;
    }

    private String longName() {
        return name + "/" + database;
    }

    private static Address of(String url, Setting<?> setting, String which) {
        Matcher vendor = VENDOR.matcher(url);
        if (!vendor.matches()) {
            throw new SettingsException(
                    setting, ": " + Replication.SUPPORTED + ", and " + which + " is a URL of neither");
        }
        Matcher parts = ONE_HOST.matcher(url);
        if (!parts.matches()) {
            throw new SettingsException(
                    setting,
                    ": with replicas each URL must name one server, as //host:port/database, and " + which
                            + " does not. List each server by itself");
        }
        Replication replication = vendor.group(1).equals("postgresql") ? Replication.POSTGRES : Replication.MARIADB;
        String port = parts.group("port") != null ? parts.group("port") : Integer.toString(replication.defaultPort);
        String name = parts.group("host").toLowerCase(Locale.ROOT) + ":" + port;
        return new Address(name, Objects.requireNonNullElse(parts.group("database"), ""), url, replication);
    }

    @Override
    public String toString() {
        return name;
    }
}
