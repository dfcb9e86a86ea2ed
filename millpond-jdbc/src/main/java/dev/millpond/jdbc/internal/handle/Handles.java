package dev.millpond.jdbc.internal.handle;

import static dev.millpond.jdbc.internal.vendor.Dialects.DRIVERS;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Wrapper;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Puts handles around what a driver returns, if it can reach the session, and takes them off what the driver is given. */
final class Handles {
    private Handles() {}

    private static boolean needsNoHandle(ConnectionHandle loan, Object value) {
        return value instanceof Handle || DRIVERS.isPlain(value) || PostgresValues.secure(loan, value);
    }

    /** Returns the metadata, or the driver's own from inside a wrapper driver's, if that needs no handle. */
    private static <T extends Wrapper> @Nullable T withoutHandle(ConnectionHandle loan, T metadata, Class<T> type) {
        if (needsNoHandle(loan, metadata)) {
            return metadata;
        }
        try {
            T inner = metadata.unwrap(type);
            return inner != null && inner != metadata && needsNoHandle(loan, inner) ? inner : null;
        } catch (SQLException | RuntimeException wrapsNothing) {
            return null;
        }
    }

    static @Nullable Statement wrap(ConnectionHandle loan, @Nullable Statement value) {
        return value == null ? null : loan.track(new StatementHandle(loan, value));
    }

    static @Nullable PreparedStatement wrap(ConnectionHandle loan, @Nullable PreparedStatement value) {
        return value == null ? null : loan.track(new ForwardingPreparedStatement(loan, value));
    }

    static @Nullable CallableStatement wrap(ConnectionHandle loan, @Nullable CallableStatement value) {
        return value == null ? null : loan.track(new ForwardingCallableStatement(loan, value));
    }

    static @Nullable DatabaseMetaData wrap(ConnectionHandle loan, @Nullable DatabaseMetaData value) {
        return value == null ? null : new MetadataHandle(loan, value);
    }

    static @Nullable ResultSetMetaData wrap(ConnectionHandle loan, @Nullable ResultSetMetaData value) {
        ResultSetMetaData plain = value == null ? null : withoutHandle(loan, value, ResultSetMetaData.class);
        return value == null || plain != null ? plain : new ForwardingResultSetMetaData(loan, value);
    }

    static @Nullable ParameterMetaData wrap(ConnectionHandle loan, @Nullable ParameterMetaData value) {
        ParameterMetaData plain = value == null ? null : withoutHandle(loan, value, ParameterMetaData.class);
        return value == null || plain != null ? plain : new ForwardingParameterMetaData(loan, value);
    }

    static @Nullable Array wrap(ConnectionHandle loan, @Nullable Array value) {
        return value == null || needsNoHandle(loan, value) ? value : new ArrayHandle(loan, value);
    }

    static @Nullable Blob wrap(ConnectionHandle loan, @Nullable Blob value) {
        return value == null || needsNoHandle(loan, value) ? value : new ForwardingBlob(loan, value);
    }

    static @Nullable Clob wrap(ConnectionHandle loan, @Nullable Clob value) {
        return value == null || needsNoHandle(loan, value)
                ? value
                : value instanceof NClob national ? wrap(loan, national) : new ForwardingClob(loan, value);
    }

    static @Nullable NClob wrap(ConnectionHandle loan, @Nullable NClob value) {
        return value == null || needsNoHandle(loan, value) ? value : new ForwardingNClob(loan, value);
    }

    static @Nullable SQLXML wrap(ConnectionHandle loan, @Nullable SQLXML value) {
        return value == null || needsNoHandle(loan, value) ? value : new ForwardingSQLXML(loan, value);
    }

    static @Nullable Ref wrap(ConnectionHandle loan, @Nullable Ref value) {
        return value == null || needsNoHandle(loan, value) ? value : new ForwardingRef(loan, value);
    }

    static @Nullable Struct wrap(ConnectionHandle loan, @Nullable Struct value) {
        return value == null || needsNoHandle(loan, value) ? value : new ForwardingStruct(loan, value);
    }

    static @Nullable InputStream wrap(ConnectionHandle loan, @Nullable InputStream value) {
        return value == null ? null : Streams.handOut(loan, value);
    }

    static @Nullable OutputStream wrap(ConnectionHandle loan, @Nullable OutputStream value) {
        return value == null ? null : Streams.guard(loan, value);
    }

    static @Nullable Reader wrap(ConnectionHandle loan, @Nullable Reader value) {
        return value == null ? null : Streams.handOut(loan, value);
    }

    static @Nullable Writer wrap(ConnectionHandle loan, @Nullable Writer value) {
        return value == null ? null : Streams.guard(loan, value);
    }

    /** Wraps the value of a column, if it can reach the connection. */
    static @Nullable Object wrap(ConnectionHandle loan, @Nullable Object value) {
        // Testing for a class is much cheaper than for an interface, and settles most values.
        return value == null
                        || value instanceof String
                        || value instanceof Number
                        || value instanceof Boolean
                        || value instanceof java.util.Date
                ? value
                : wrapOther(loan, value);
    }

    private static @Nullable Object wrapOther(ConnectionHandle loan, Object value) {
        if (value instanceof ResultSet cursor) {
            return wrapCursor(loan, cursor);
        }
        if (value instanceof Array array) {
            return wrap(loan, array);
        }
        if (value instanceof Blob blob) {
            return wrap(loan, blob);
        }
        if (value instanceof Clob clob) {
            return wrap(loan, clob);
        }
        if (value instanceof SQLXML xml) {
            return wrap(loan, xml);
        }
        if (value instanceof Ref ref) {
            return wrap(loan, ref);
        }
        if (value instanceof Struct struct) {
            return wrap(loan, struct);
        }
        if (value instanceof InputStream bytes) {
            return wrap(loan, bytes);
        }
        if (value instanceof Reader text) {
            return wrap(loan, text);
        }
        return value.getClass() == Object[].class ? wrap(loan, (Object[]) value) : value;
    }

    /** A column is read outside a guarded call, but only inside one may a result set join the borrow. */
    private static ResultSet wrapCursor(ConnectionHandle loan, ResultSet cursor) {
        if (cursor instanceof Handle) {
            return cursor;
        }
        boolean loaded = DRIVERS.isLoadedColumn(cursor);
        if (!loan.tryEnter()) {
            return new LooseRows(loan, cursor, loaded);
        }
        try {
            return LooseRows.closedByPool(loan, cursor, loaded);
        } finally {
            loan.exit();
        }
    }

    static @Nullable Object @Nullable [] wrap(ConnectionHandle loan, @Nullable Object @Nullable [] values) {
        return values == null
                ? null
                : Arrays.stream(values).map(value -> wrap(loan, value)).toArray();
    }

    /** A borrower who asks for one of the driver's own classes gets it, as from {@code unwrap}. */
    static <T> @Nullable T wrap(ConnectionHandle loan, @Nullable T value, Class<T> type) throws SQLException {
        Object wrapped = wrap(loan, value);
        if (wrapped == value) {
            return value;
        }
        if (type.isInstance(wrapped)) {
            return type.cast(wrapped);
        }
        loan.enterAsIs();
        try {
            loan.catchUp(true);
            loan.expose();
            return value;
        } finally {
            loan.exit();
        }
    }

    /** Returns what the driver should get for a parameter, or a copy of an array with its elements so replaced. */
    @SuppressWarnings("unchecked") // A handle implements the JDBC interfaces of its delegate, and no others.
    static <T> @Nullable T driverValue(ConnectionHandle loan, @Nullable T value) throws SQLException {
        if (value instanceof ValueHandle handle) {
            return (T) handle.boundIn(loan);
        }
        if (value instanceof ResultSetHandle rows) {
            return (T) rows.requireOpen(rows.delegate());
        }
        if (value instanceof Object[] elements && Arrays.stream(elements).anyMatch(Dependent.class::isInstance)) {
            @Nullable Object[] copy = elements.clone();
            for (int i = 0; i < copy.length; i++) {
                copy[i] = driverValue(loan, copy[i]);
            }
            return (T) copy;
        }
        return value;
    }
}
