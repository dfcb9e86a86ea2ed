package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.internal.sql.SqlScanner;

/** The things that a borrow can have done to its connection, as bits. */
public final class DirtyFlags {
    /** Its SQL changed the session. */
    public static final int SESSION = SqlScanner.SESSION;

    /** It may have begun or ended a transaction other than by the driver's methods. */
    public static final int TRANSACTION = SqlScanner.TRANSACTION;

    /** It ran {@code SET TRANSACTION}. */
    public static final int TRANSACTION_MODE = SqlScanner.TRANSACTION_MODE;

    /** It called a setter. */
    public static final int PROPERTIES = 1 << 3;

    /** It had one of the driver's own objects. */
    public static final int EXPOSED = 1 << 4;

    /** It met an error of unknown meaning. */
    public static final int DOUBTFUL = 1 << 5;

    /** It had a write refused that it had not ruled out itself. */
    public static final int WRITE_REFUSED = 1 << 6;

    /** It met an error that means the connection is unusable. */
    public static final int BROKEN = 1 << 7;

    /** It did something that can be neither undone nor ruled out, such as reading rows while they were closed. */
    public static final int UNSAFE = 1 << 8;

    private DirtyFlags() {}
}
