package dev.millpond.jdbc.internal.handle;

import dev.millpond.jdbc.internal.vendor.PostgresValueTypes;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes pgjdbc's arrays and metadata safe to hand out as they are, since programs cast them and keep them.
 *
 * <p>They reach the session through their field {@code connection}, which is replaced here with a view. Its statements are
 * guarded. Its types are looked up in the catalog in advance, and then remembered.
 */
final class PostgresValues {
    /** Made at first use, since handles have no initialisers. Two threads may each make one. */
    private static volatile @Nullable ClassValue<Optional<Field>> connectionFields;

    private PostgresValues() {}

    /** Tells whether the value is one of these and is now safe. If not, it needs a handle. */
    static boolean secure(ConnectionHandle loan, Object value) {
        String name = value.getClass().getName();
        boolean known = name.equals("org.postgresql.jdbc.PgArray")
                || name.equals("org.postgresql.jdbc.PgResultSetMetaData")
                || name.equals("org.postgresql.jdbc.PgParameterMetaData");
        if (!known) {
            return false;
        }
        if (!loan.tryEnter()) {
            // Only loaded rows still give metadata. Their types are built in, or came with their array's view.
            return value instanceof ResultSetMetaData && replaceConnection(loan, value, false);
        }
        try {
            return replaceConnection(loan, value, true);
        } catch (Error failure) {
            loan.unjudgedFailures++;
            loan.noteFailure(failure);
            throw failure;
        } finally {
            loan.exit();
        }
    }

    private static boolean replaceConnection(ConnectionHandle loan, Object value, boolean hasSession) {
        try {
            Field field = connectionField(value.getClass());
            if (field == null || !(field.get(value) instanceof Connection connection)) {
                return false;
            }
            if (connection instanceof Proxy && Proxy.getInvocationHandler(connection) instanceof View) {
                return true; // A result set gives the same metadata for each row.
            }
            View view = new View(loan, connection, field.getType());
            field.set(value, view.asConnection);
            try {
                if (hasSession) {
                    lookUpTypes(value, view);
                }
                return true;
            } catch (Throwable failure) {
                field.set(value, connection); // Or it would pass for safe when it is handed out again.
                throw failure;
            }
        } catch (SQLException | IllegalAccessException | RuntimeException failure) {
            return false; // The borrower may never need what failed, and meets the failure if it does.
        }
    }

    private static void lookUpTypes(Object value, View view) throws SQLException {
        if (value instanceof Array array) {
            view.rowsAreLoaded = lookUpTypes(array);
        } else if (value instanceof ResultSetMetaData columns) {
            lookUpTypes(columns);
        } else {
            lookUpTypes((ParameterMetaData) value);
        }
    }

    /** Returns whether the array's rows, too, can be read without the session. */
    private static boolean lookUpTypes(Array array) throws SQLException {
        return switch (array.getBaseTypeName()) {
            // The driver is built with these.
            case "int2", "int4", "int8", "oid", "numeric", "money", "float4", "float8", "bool", "bit", "bytea" -> true;
            case "char", "bpchar", "varchar", "text", "name", "json" -> true;
            case "date", "time", "timetz", "timestamp", "timestamptz" -> true;
            case "refcursor" -> false; // Reading such a row fetches from the cursor.
            default -> {
                array.getBaseType();
                // Only decoding looks up the delimiter. Rows that are themselves arrays need one more type.
                yield !(array.getArray() instanceof Object[][]);
            }
        };
    }

    private static void lookUpTypes(ResultSetMetaData columns) throws SQLException {
        for (int column = columns.getColumnCount(); column > 0; column--) {
            columns.getColumnType(column);
            columns.getColumnClassName(column);
        }
    }

    private static void lookUpTypes(ParameterMetaData parameters) throws SQLException {
        for (int parameter = parameters.getParameterCount(); parameter > 0; parameter--) {
            parameters.getParameterType(parameter);
            parameters.getParameterClassName(parameter);
        }
    }

    private static @Nullable Field connectionField(Class<?> type) {
        ClassValue<Optional<Field>> fields = connectionFields;
        if (fields == null) {
            fields = new ClassValue<>() {
                @Override
                protected Optional<Field> computeValue(Class<?> owner) {
                    try {
                        return Optional.of(owner.getDeclaredField("connection")).filter(Field::trySetAccessible);
                    } catch (NoSuchFieldException otherVersion) {
                        return Optional.empty();
                    }
                }
            };
            connectionFields = fields;
        }
        return fields.get(type).orElse(null);
    }

    private static Object proxy(InvocationHandler handler, Class<?>... types) {
        return Proxy.newProxyInstance(types[0].getClassLoader(), types, handler);
    }

    /** The driver's connection and its statements, as one value sees them. */
    private static final class View implements InvocationHandler {
        private final ConnectionHandle loan;
        private final Connection connection;
        private final PostgresValueTypes types = new PostgresValueTypes();
        final Object asConnection;

        /** Set before the value is handed out. */
        boolean rowsAreLoaded;

        View(ConnectionHandle loan, Connection connection, Class<?> driversInterface) {
            this.loan = loan;
            this.connection = connection;
            this.asConnection = proxy(this, driversInterface);
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            Object result = pass(connection, method, arguments);
            return switch (method.getName()) {
                case "createStatement" -> guard((Statement) result);
                case "getTypeInfo" -> types.inFrontOf(result, method.getReturnType());
                default -> result;
            };
        }

        private static Object pass(Object target, Method method, Object[] arguments) throws Throwable {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        }

        private Object guard(Statement statement) throws ClassNotFoundException {
            ClassLoader driver = statement.getClass().getClassLoader();
            return proxy(
                    (proxy, method, arguments) -> switch (method.getName()) {
                        case "createDriverResultSet" -> {
                            types.describe((Object[]) arguments[0]);
                            yield arraysRows((ResultSet) pass(statement, method, arguments));
                        }
                        case "executeQuery" -> queryColumns(statement, (String) arguments[0]);
                        default -> pass(statement, method, arguments);
                    },
                    Class.forName("org.postgresql.core.BaseStatement", false, driver));
        }

        /** Rows that outlast the borrow have the array's types, so their metadata shares its view. */
        private ResultSet arraysRows(ResultSet rows) throws SQLException, IllegalAccessException {
            ResultSetMetaData columns = rows.getMetaData();
            Field field = connectionField(columns.getClass());
            if (rowsAreLoaded && field != null) {
                field.set(columns, asConnection);
            }
            return new LooseRows(loan, rows, rowsAreLoaded);
        }

        /** The metadata asks the catalog for its columns' tables, nullability and defaults. */
        private Object queryColumns(Statement statement, String sql) throws SQLException {
            if (!loan.tryEnter()) {
                if (isForTypeName()) {
                    return proxy((rows, method, arguments) -> false, ResultSet.class);
                }
                throw LateUse.refusal(loan, "ResultSetMetaData");
            }
            try {
                loan.session.owed().catchUp();
                statement.setFetchSize(0); // So that nothing is fetched after this call.
                return statement.executeQuery(sql);
            } catch (Throwable failure) {
                loan.unjudgedFailures++;
                loan.failed(failure);
                throw failure;
            } finally {
                loan.exitAfterWork();
            }
        }

        /** A type's name needs the catalog only to call an int4 "serial", so it is still true if no rows are found. */
        private static boolean isForTypeName() {
            return StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getMethodName().equals("getColumnTypeName")));
        }
    }
}
