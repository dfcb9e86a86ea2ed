package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.jdbc.internal.kind.JdbcKind;
import dev.millpond.kind.RunningPool;
import dev.millpond.pool.PoolSettings;
import dev.millpond.thread.ThreadPoolSettings;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import javax.naming.Context;
import javax.naming.spi.InitialContextFactory;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest extends PoolTestBase {
    private static Properties properties(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text.replace('|', '\n')));
        return properties;
    }

    private MillpondDataSource from(String text) throws IOException {
        return managed(new MillpondDataSource(properties(text)));
    }

    @Test
    void hasEverySetterAndGetterOfHikariConfig() {
        assertThat(accessors(MillpondDataSource.class)).containsAll(accessors(HikariConfig.class));
    }

    private static List<String> accessors(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .map(Method::getName)
                .filter(name -> name.matches("(set|get|is|add)[A-Z].*"))
                .toList();
    }

    @Test
    void everySettingIsABeanPropertyWithItsDefault() throws Exception {
        Map<String, String> renamed = Map.of(
                "maxSize",
                "maximumPoolSize",
                "minIdle",
                "minimumIdle",
                "acquireTimeout",
                "connectionTimeout",
                "leakThreshold",
                "leakDetectionThreshold");
        for (Setting<?> setting : Stream.concat(PoolSettings.ALL.stream(), JdbcSettings.ALL.stream())
                .toList()) {
            // These two are not single values, and have methods that add an entry.
            if (!setting.equals(JdbcSettings.PROPERTIES) && !setting.equals(PoolSettings.WORKLOADS)) {
                Object value = setting.defaultValue().map(Object.class::cast).orElse("serializable");
                String text = value instanceof List<?>
                        ? ""
                        : String.valueOf(value instanceof Duration time ? time.toMillis() : value);
                Settings given = from(renamed.getOrDefault(setting.name(), setting.name()) + "=" + text)
                        .getSettings();
                assertThat(given.isSet(setting)).as(setting.name()).isTrue();
                assertThat((Object) given.get(setting)).isEqualTo(value);
            }
        }
    }

    @Test
    void readsPropertiesAsHikariDoes() throws Exception {
        String text =
                "jdbcUrl=jdbc:h2:mem:read|username=sa|password=007|connectionTimeout=30s|idleTimeout=10m|maxLifetime=120000|autoCommit=false"
                        + "|transactionIsolation=8|dataSource.MODE=PostgreSQL|minimumIdle=2|allowPoolSuspension=true|schema= ";
        HikariConfig hikari = new HikariConfig(properties(text));
        MillpondDataSource pool = from(text);
        assertThat(List.of(
                        pool.getConnectionTimeout(),
                        pool.getIdleTimeout(),
                        pool.getMaxLifetime(),
                        pool.getPassword(),
                        pool.getDataSourceProperties()))
                .isEqualTo(List.of(
                        hikari.getConnectionTimeout(),
                        hikari.getIdleTimeout(),
                        hikari.getMaxLifetime(),
                        hikari.getPassword(),
                        hikari.getDataSourceProperties()));
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(connection.getAutoCommit()).isFalse();
            assertThat(query(
                            connection,
                            "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'MODE'"))
                    .isEqualTo("PostgreSQL");
            eventually(() -> pool.stats().idle() >= 2);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "minimumIdle=20; minimumIdle is 20, above maximumPoolSize, so 10 is used",
                        "maxLifetime=-1; maxLifetime is -1, so 1800000 is used",
                "keepaliveTime=-5; keepaliveTime is -5, so 0 is used",
                        "readOnly=yes; readOnly is \"yes\", so false is used"
            })
    void aValueThatCannotBeHonouredGetsHikarisTreatmentAndOneWarning(String line, String warning) throws Exception {
        MillpondDataSource pool = from("jdbcUrl=jdbc:h2:mem:warned|" + line);
        pool.start();
        pool.setConnectionTimeout(9000);
        assertThat(logged(warning)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "maxPoolSize=3; the nearest is maximumPoolSize",
                "connection-timeout=3; the nearest is connectionTimeout",
                "maximumPoolSize=0; maximumPoolSize must be 1 or more",
                "maximumPoolSize=ten; must be a whole number",
                "idleTimeout=soon; expected a time",
                "sessionReset=often; when-changed",
                "transactionIsolation=high; transactionIsolation must be",
                "metricsTrackerFactory=a.B; millpond-micrometer",
                "exceptionOverrideClassName=java.lang.Object; must implement dev.millpond.jdbc.ExceptionOverride",
                "driverClassName=a.B|jdbcUrl=x; a.B is not on the class path",
                "poolName=empty; is required",
                "dataSourceClassName=org.h2.jdbcx.JdbcDataSource|dataSource.pasword=x; the nearest is password"
            })
    void aMistakeIsRefusedWithItsCause(String text, String message) {
        assertThatThrownBy(() -> from(text).start())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void liveChangesApplyAndARefusedOneChangesNothing() throws Exception {
        MillpondDataSource pool = from("jdbcUrl=jdbc:h2:mem:live|maxLifetime=20s|minSize=2");
        pool.start();
        pool.setMaximumPoolSize(3);
        assertThatThrownBy(() -> pool.setMaximumPoolSize(1)).hasMessageContaining("minSize");
        assertThat(List.of(pool.stats().maxSize(), pool.getMaximumPoolSize())).containsOnly(3);
        assertThat(pool.getMaxLifetime()).isEqualTo(20_000);
    }

    @Test
    void buildsAVendorsDataSource() throws Exception {
        MillpondDataSource pool = from(
                "dataSourceClassName=org.postgresql.ds.PGSimpleDataSource|dataSource.serverNames=127.0.0.1|dataSource.portNumbers="
                        + Db.postgres().port() + "|dataSource.databaseName=postgres");
        pool.setCredentialsProvider(new CredentialsProvider() {
            @Override
            public Credentials getCredentials() {
                return Credentials.of(Db.postgres().username(), Db.postgres().password());
            }

            @Override
            public Map<String, String> getProperties(Credentials login) {
                return Map.of("applicationName", "rotated");
            }
        });
        assertThat(query(pool, "SHOW application_name")).isEqualTo("rotated");
        assertThat(pool.unwrap(DataSource.class)).isSameAs(pool);
        assertThat(pool.unwrap(org.postgresql.ds.PGSimpleDataSource.class).getDatabaseName())
                .isEqualTo("postgres");
    }

    @Test
    void looksUpAJndiName() throws Exception {
        System.setProperty(Context.INITIAL_CONTEXT_FACTORY, Directory.class.getName());
        try (Connection connection = from("dataSourceJNDI=jdbc/shop").getConnection()) {
            assertThat(connection.isValid(1)).isTrue();
            assertThatThrownBy(from("dataSourceJNDI=other")::start).hasMessageContaining("other is not a DataSource");
        } finally {
            System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
        }
    }

    public static final class Directory implements InitialContextFactory {
        @Override
        public Context getInitialContext(Hashtable<?, ?> environment) {
            SpyDriver names = new SpyDriver();
            names.answers.put("Context.lookup", name -> name[0].equals("jdbc/shop") ? names.dataSource() : "text");
            return names.make(Context.class);
        }
    }

    @Test
    void anIsolationLevelThatTheConnectionHasAlreadyIsNotSet() throws Exception {
        SpyDriver driver = new SpyDriver();
        driver.answers.put("Connection.getTransactionIsolation", arguments -> Connection.TRANSACTION_READ_COMMITTED);
        driver.fail("Connection.setTransactionIsolation", new SQLFeatureNotSupportedException());
        MillpondDataSource pool = pool(driver.dataSource());
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");

        pool.getConnection().close();

        assertThat(driver.calls).doesNotContain("Connection.setTransactionIsolation");
    }

    @Test
    void aRegistryThatCannotBeUsedGetsOneWarning() throws Exception {
        MillpondDataSource pool = pool(Db.H2);
        pool.setMetricRegistry(new Object());

        pool.getConnection().close();

        assertThat(logged("metricRegistry")).singleElement().asString().contains("millpond-micrometer");
    }

    private static Settings sizes(Setting<Integer> floor, int min, int max) {
        return Settings.defaults().with(floor, min).with(PoolSettings.MAX_SIZE, max);
    }

    @Test
    void aOneStepChangeThatIsContradictoryOrForeignIsRefusedBeforeTheStart() {
        MillpondDataSource pool = managed(new MillpondDataSource());
        Map<Settings, String> refusals = Map.of(
                sizes(PoolSettings.MIN_SIZE, 9, 2), "minSize (9) must not exceed maxSize (2)",
                sizes(PoolSettings.MIN_IDLE, 9, 2), "minIdle (9) must not exceed maxSize (2)",
                Settings.defaults().with(ThreadPoolSettings.MAX_THREADS, 2), "a data source: maxThreads");

        refusals.forEach((settings, message) -> {
            assertThatThrownBy(() -> pool.setSettings(settings))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageEndingWith(message);
            assertThatThrownBy(() -> pool.reconfigure(settings)).hasMessageEndingWith(message);
        });
        assertThat(pool.getSettings()).hasToString("{}");
    }

    @Test
    void settersComeInAnyOrderEvenWithAnUnrelatedStepBetween() throws Exception {
        MillpondDataSource pool = from("jdbcUrl=jdbc:h2:mem:order");
        pool.setMinimumIdle(20);
        pool.setMinSize(15);
        pool.setSettings(Settings.defaults().with(PoolSettings.FAIL_FAST, true));
        pool.setCredentials(Credentials.of("sa", ""));
        pool.setMaximumPoolSize(30);

        pool.start();

        assertThat(List.of(pool.stats().minSize(), pool.stats().maxSize())).containsExactly(15, 30);
    }

    @Test
    void aSealedPropertyTakesOnlyTheValueThatItHas() throws Exception {
        MillpondDataSource pool = from("jdbcUrl=jdbc:h2:mem:sealed|poolName=sealed|dataSource.MODE=MySQL");
        pool.setExceptionOverrideClassName(Lenient.class.getName());
        pool.getConnection().close();

        pool.setJdbcUrl("jdbc:h2:mem:sealed");
        pool.setAutoCommit(true);
        pool.setPoolName("sealed");
        pool.setDataSource(null);
        pool.addDataSourceProperty("MODE", "MySQL");
        pool.setDataSourceProperties(pool.getDataSourceProperties());
        pool.setExceptionOverrideClassName(Lenient.class.getName());
        pool.setSettings(pool.getSettings().with(PoolSettings.MAX_SIZE, 3));

        List<Runnable> changes = List.of(
                () -> pool.setSettings(sizes(PoolSettings.MIN_SIZE, 1, 4).with(JdbcSettings.URL, "jdbc:h2:mem:other")),
                () -> pool.setAutoCommit(false),
                () -> pool.setPoolName("other"),
                () -> pool.addDataSourceProperty("MODE", "Oracle"),
                () -> pool.setExceptionOverrideClassName(null));
        changes.forEach(change -> assertThatThrownBy(change::run).isInstanceOf(IllegalStateException.class));
        assertThat(pool.getMaximumPoolSize()).isEqualTo(3);
        assertThat(query(pool, "SELECT DATABASE()")).isEqualTo("SEALED");
    }

    public static final class Lenient implements ExceptionOverride {
        @Override
        public Verdict adjudicate(SQLException error) {
            return Verdict.DO_NOT_EVICT;
        }
    }

    @Test
    void aSettingWithNoSetterIsAPropertyAllTheSame() {
        MillpondDataSource pool = managed(new MillpondDataSource());

        pool.putProperty("minSize", "20");
        pool.putProperty("acquireTimeout", "1500");
        pool.putProperty("maxSize", 30);
        pool.putProperty("idleTimeout", "0");

        assertThat(List.of(pool.getConnectionTimeout(), pool.getIdleTimeout())).containsExactly(1500L, 0L);
        assertThat(pool.getMaximumPoolSize()).isEqualTo(30);
    }

    @Test
    void aMaskedFailureKeepsItsStandardClassAndAllButTheSecret() {
        SpyDriver driver = new SpyDriver();
        driver.fail(
                "DataSource.getConnection",
                new SQLInvalidAuthorizationSpecException("shop at shop_dev: key hunter2 is not true", "28000", 7) {});
        MillpondDataSource pool = pool(driver.dataSource());
        pool.setCredentials(Credentials.of("shop", "shop"));
        pool.addDataSourceProperty("sslKeyPassword", "hunter2");
        pool.addDataSourceProperty("allowPublicKeyRetrieval", "true");

        assertThatThrownBy(pool::getConnection)
                .isExactlyInstanceOf(SQLInvalidAuthorizationSpecException.class)
                .hasMessage("shop at shop_dev: key **** is not true")
                .matches(failure -> ((SQLException) failure).getErrorCode() == 7);
    }

    @ParameterizedTest
    @CsvSource({"maxLifetime, 30000", "keepaliveTime, 30000", "idleTimeout, 10000", "leakDetectionThreshold, 2000"})
    void aTimeThatHikariWouldIgnoreIsHonouredWithOneWarning(String property, long least) throws Exception {
        MillpondDataSource pool = from(property + "=" + least);
        pool.putProperty(property, 0L);
        assertThat(logged(property)).isEmpty();

        pool.putProperty(property, least - 1);
        pool.putProperty(property, least - 1);

        assertThat(logged(property + " is " + (least - 1) + " ms")).hasSize(1);
        assertThat(pool).hasFieldOrPropertyWithValue(property, least - 1);
    }

    @Test
    void hikarisSystemPropertyConfiguresOnlyADataSourceThatIsGivenNothing(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("pool.properties"), "autoCommit=false\ndataSource.MODE=MySQL");
        Settings declared = Settings.defaults().with(JdbcSettings.URL, Db.H2.url());
        ClassLoader loader = getClass().getClassLoader();
        System.setProperty("hikaricp.configurationFile", file.toString());
        try (RunningPool ofFile = new JdbcKind().start("declared", declared, loader);
                URLClassLoader classPath =
                        new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            MillpondDataSource pool = managed(new MillpondDataSource());
            assertThat(pool.isAutoCommit())
                    .isEqualTo(new HikariConfig().isAutoCommit())
                    .isFalse();
            assertThat(pool.getDataSourceProperties()).containsEntry("MODE", "MySQL");
            assertThat(List.of(from("minSize=1"), (MillpondDataSource) ofFile.pool()))
                    .allMatch(MillpondDataSource::isAutoCommit);

            System.setProperty("hikaricp.configurationFile", "/pool.properties");
            assertThatThrownBy(MillpondDataSource::new).hasMessageContaining("/pool.properties is no file");
            Thread.currentThread().setContextClassLoader(classPath);
            assertThat(managed(new MillpondDataSource()).isAutoCommit()).isFalse();
        } finally {
            Thread.currentThread().setContextClassLoader(loader);
            System.clearProperty("hikaricp.configurationFile");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "minSize=1",
                "minimumIdle=0",
                "minimumIdle=1|schema=PUBLIC|connectionTimeout=0|dataSource.MODE=MySQL"
            })
    void settingEveryPropertyOfARunningPoolToItsValueChangesNothing(String text) throws Exception {
        MillpondDataSource pool = from("jdbcUrl=" + Db.H2.url() + "|maximumPoolSize=1|" + text);
        String session = query(pool, Db.H2.sessionId());
        int minSize = pool.stats().minSize();

        List<PropertyDescriptor> pairs = Arrays.stream(
                        Introspector.getBeanInfo(MillpondDataSource.class).getPropertyDescriptors())
                .filter(property -> property.getWriteMethod() != null)
                .toList();
        for (PropertyDescriptor pair : pairs) {
            pair.getWriteMethod().invoke(pool, pair.getReadMethod().invoke(pool));
        }

        assertThat(pairs).hasSizeGreaterThan(50);
        assertThat(query(pool, Db.H2.sessionId())).isEqualTo(session);
        assertThat(pool.stats().minSize()).isEqualTo(minSize);
        assertThat(logged("WARNING")).isEmpty();
    }
}
