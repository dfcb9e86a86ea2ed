package dev.millpond.jdbc.internal.handle;

import static dev.millpond.jdbc.internal.vendor.Dialects.DRIVERS;

import dev.millpond.jdbc.internal.vendor.DriverFacts;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * An array that the pool cannot see into, such as a wrapper driver's. It is read once when it is handed out, so that it
 * can be read, printed and bound after the borrow.
 */
public final class ArrayHandle extends ForwardingArray {
    private record Contents(@Nullable Object elements, int baseType, String baseTypeName, String text) {}

    private final @Nullable Contents contents;

    ArrayHandle(ConnectionHandle loan, Array array) {
        super(loan, array);
        this.contents = DRIVERS.isOpaque(array) ? null : read();
    }

    private @Nullable Contents read() {
        try {
            return loan.isOpen() && DriverFacts.holdsPlainElements(this)
                    ? new Contents(super.getArray(), super.getBaseType(), super.getBaseTypeName(), super.toString())
                    : null;
        } catch (SQLException | RuntimeException unreadable) {
            return null; // The borrower may never read it, and meets the failure if it does.
        }
    }

    private Contents lateContents() throws SQLException {
        return requireOpen(contents);
    }

    @Override
    public @Nullable Object getArray() throws SQLException {
        return loan.isOpen() ? super.getArray() : lateContents().elements();
    }

    @Override
    public int getBaseType() throws SQLException {
        return loan.isOpen() ? super.getBaseType() : lateContents().baseType();
    }

    @Override
    public String getBaseTypeName() throws SQLException {
        return loan.isOpen() ? super.getBaseTypeName() : lateContents().baseTypeName();
    }

    @Override
    Object boundIn(ConnectionHandle user) throws SQLException {
        return user != loan && contents != null ? this : super.boundIn(user);
    }

    /** Not tracked: there may be one for each of millions of rows, and nobody closes them. */
    @Override
    @Nullable
    ResultSet wrapRows(@Nullable ResultSet rows) {
        return rows == null ? null : new LooseRows(loan, rows, false);
    }

    @Override
    public String toString() {
        return contents == null ? super.toString() : contents.text();
    }
}
