package dev.millpond.benchmarks.speed;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.StubMethod;
import net.bytebuddy.matcher.ElementMatchers;
import org.jspecify.annotations.Nullable;

/** A JDBC driver that does no I/O, so that only the pool is measured. Its abstract methods return zero or null. */
abstract class NullDriver implements Driver {
    static final String URL = "jdbc:null:";
    static final int ROWS = 1000;

    private static final MethodHandle NEW_CONNECTION = completed(NullConnection.class);
    private static final MethodHandle NEW_STATEMENT = completed(NullStatement.class);
    private static final MethodHandle NEW_RESULT = completed(NullResult.class);
    private static final MethodHandle NEW_METADATA = completed(NullMetaData.class);

    static void register() throws SQLException {
        DriverManager.registerDriver((Driver) create(completed(NullDriver.class)));
    }

    private static MethodHandle completed(Class<?> type) {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            Class<?> complete = new ByteBuddy()
                    .subclass(type)
                    .method(ElementMatchers.isAbstract())
                    .intercept(StubMethod.INSTANCE)
                    .make()
                    .load(type.getClassLoader(), ClassLoadingStrategy.UsingLookup.of(lookup))
                    .getLoaded();
            return lookup.findConstructor(complete, MethodType.methodType(void.class))
                    .asType(MethodType.methodType(Object.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }

    private static Object create(MethodHandle constructor) {
        try {
            return (Object) constructor.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(URL);
    }

    @Override
    public @Nullable Connection connect(String url, Properties info) {
        return acceptsURL(url) ? (Connection) create(NEW_CONNECTION) : null;
    }

    abstract static class NullConnection implements Connection {
        private boolean autoCommit = true;

        @Override
        public boolean getAutoCommit() {
            return autoCommit;
        }

        @Override
        public void setAutoCommit(boolean autoCommit) {
            this.autoCommit = autoCommit;
        }

        @Override
        public int getTransactionIsolation() {
            return TRANSACTION_READ_COMMITTED;
        }

        @Override
        public boolean isValid(int timeout) {
            return true;
        }

        @Override
        public DatabaseMetaData getMetaData() {
            return (DatabaseMetaData) create(NEW_METADATA);
        }

        @Override
        public Statement createStatement() {
            return (Statement) create(NEW_STATEMENT);
        }

        @Override
        public PreparedStatement prepareStatement(String sql) {
            return (PreparedStatement) create(NEW_STATEMENT);
        }
    }

    abstract static class NullMetaData implements DatabaseMetaData {
        @Override
        public String getDatabaseProductName() {
            return "Null";
        }
    }

    abstract static class NullStatement implements PreparedStatement {
        @Override
        public ResultSet executeQuery() {
            return (ResultSet) create(NEW_RESULT);
        }
    }

    abstract static class NullResult implements ResultSet {
        private int row;

        @Override
        public boolean next() {
            return ++row <= ROWS;
        }

        @Override
        public int getInt(int column) {
            return row + column;
        }

        @Override
        public String getString(int column) {
            return URL;
        }
    }
}
