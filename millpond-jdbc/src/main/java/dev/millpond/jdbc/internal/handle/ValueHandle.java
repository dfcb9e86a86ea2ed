package dev.millpond.jdbc.internal.handle;

import static dev.millpond.jdbc.internal.vendor.Dialects.DRIVERS;

import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;

/** A value, or metadata, that can reach the session. After the borrow it refuses every call that might. */
public abstract class ValueHandle extends Dependent {
    ValueHandle(ConnectionHandle loan) {
        super(loan);
        if (this instanceof Blob || this instanceof Clob) {
            loan.hasLargeObjects = true;
        }
    }

    /** Names it at the start of an error message. */
    abstract String description();

    /** Throws unless the driver can answer that method without the session. */
    void allowLate(String method) throws SQLException {
        throw closed();
    }

    /** Returns what to give the driver when this is a parameter of a call in that borrow. */
    Object boundIn(ConnectionHandle user) throws SQLException {
        if (!loan.isOpen()) {
            throw closed();
        }
        // The driver of another connection may read it only when it executes, by when this borrow may be over.
        Object value = requireOpen(delegate());
        return user == loan || DRIVERS.isOpaque(value) ? value : this;
    }

    @Override
    final SQLException closed() {
        return LateUse.refusal(loan, description());
    }
}
