package dev.millpond.jdbc.internal.handle;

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
 * <p>They reach the session in two ways. They look types up in the catalog, which is done here in advance, and which the
 * driver then remembers for the life of the connection. And they make statements on the connection in their protected field
 * {@code connection}, which is replaced here with a view whose statements are guarded.
 */
final class PostgresValues {
    /** Made at first use, since handles have no initialisers. Two threads may each make one. */
    private static volatile @Nullable ClassValue<Optional<Field>> connectionFields;

    private PostgresValues() {}

    /** Tells whether the value is one of these and is now safe. If not, it needs a handle. */
    static boolean secure(ConnectionHandle loan, Object value) {
        String name = value.getClass().getName();
        boolean parameters = name.equals("org.postgresql.jdbc.PgParameterMetaData");
        boolean known = parameters
                || name.equals("org.postgresql.jdbc.PgArray")
                || name.equals("org.postgresql.jdbc.PgResultSetMetaData");
        if (!known) {
            return false;
        }
        if (!loan.tryEnter()) {
            return value instanceof ResultSetMetaData && secureLate(loan, value);
        }
        try {
            if (parameters) {
                lookUpTypes((ParameterMetaData) value);
                return true;
            }
            return replaceConnection(loan, value, true);
        } catch (SQLException | IllegalAccessException | RuntimeException failure) {
            return false; // The borrower may never need what failed, and meets the failure if it does.
        } catch (Error failure) {
            loan.unjudgedFailures++;
            loan.noteFailure(failure);
            throw failure;
        } finally {
            loan.exit();
        }
    }

    /** After the borrow, only an array's rows still give metadata, and their types have been looked up with the array's. */
    private static boolean secureLate(ConnectionHandle loan, Object columns) {
        try {
            return replaceConnection(loan, columns, false);
        } catch (SQLException | IllegalAccessException | RuntimeException failure) {
            return false;
        }
    }

    private static boolean replaceConnection(ConnectionHandle loan, Object value, boolean hasSession)
            throws SQLException, IllegalAccessException {
        Field field = connectionField(value.getClass());
        if (field == null || !(field.get(value) instanceof Connection connection)) {
            return false;
        }
        if (connection instanceof Proxy && Proxy.getInvocationHandler(connection) instanceof View) {
            return true; // A result set gives the same metadata for each row.
        }
        boolean rowsAreLoaded = false;
        if (value instanceof Array array) {
            rowsAreLoaded = lookUpTypes(array);
        } else if (hasSession) {
            lookUpTypes((ResultSetMetaData) value);
        }
        field.set(value, proxy(new View(loan, connection, rowsAreLoaded), field.getType()));
        return true;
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

    /** The driver's connection, or a statement of it, as a value sees it. */
    private record View(ConnectionHandle loan, Object target, boolean rowsAreLoaded) implements InvocationHandler {
        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            return switch (method.getName()) {
                case "createStatement" -> statement((Statement) pass(method, arguments));
                case "createDriverResultSet" -> new LooseRows(loan, (ResultSet) pass(method, arguments), rowsAreLoaded);
                case "executeQuery" -> queryColumns((Statement) target, (String) arguments[0]);
                default -> pass(method, arguments);
            };
        }

        private Object pass(Method method, Object[] arguments) throws Throwable {
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        }

        private Object statement(Statement statement) throws ClassNotFoundException {
            ClassLoader driver = statement.getClass().getClassLoader();
            return proxy(
                    new View(loan, statement, rowsAreLoaded),
                    Class.forName("org.postgresql.core.BaseStatement", false, driver));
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
