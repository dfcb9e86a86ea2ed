package dev.millpond.jdbc.internal.handle;

import dev.millpond.jdbc.internal.session.Session;
import dev.millpond.pool.internal.Engine;
import dev.millpond.pool.internal.Slot;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;

/** A borrowed connection. */
public interface ConnectionHandle extends Connection {
    boolean isFrom(Engine<Session> engine);

    void repair(Throwable cause);

    void evict();

    @SuppressWarnings("StatementSwitchToExpressionSwitch")
    static Connection of(Slot<Session> slot) {
        long stamp = slot.stamp();
        Connection raw = slot.resource().raw();
        return (Connection) Proxy.newProxyInstance(
                ConnectionHandle.class.getClassLoader(),
                new Class<?>[] {ConnectionHandle.class},
                (proxy, method, args) -> {
                    switch (method.getName()) {
                        case "isFrom":
                            return slot.engine().equals(args[0]);
                        case "isClosed":
                            return !slot.isLent(stamp);
                        case "repair", "evict":
                            if (slot.beginReturn(stamp)) {
                                slot.finishBroken(null);
                            }
                            return null;
                        case "close":
                            if (slot.beginReturn(stamp)) {
                                slot.finishAfter(session -> {
                                    if (!raw.getAutoCommit()) {
                                        raw.rollback();
                                    }
                                    raw.setAutoCommit(session.autoCommit());
                                });
                            }
                            return null;
                        default:
                            if (!slot.isLent(stamp)) {
                                throw new SQLException("Connection is closed", "08003");
                            }
                            try {
                                return method.invoke(raw, args);
                            } catch (InvocationTargetException e) {
                                throw Objects.requireNonNull(e.getCause());
                            }
                    }
                });
    }
}
