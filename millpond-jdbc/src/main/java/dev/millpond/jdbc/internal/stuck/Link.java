package dev.millpond.jdbc.internal.stuck;

import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The socket under one connection. It shows whether a thread is blocked there, whatever call of the driver's that thread
 * is in, and it can make that thread fail. A result that is still arriving, however slowly, is never one long wait.
 */
public final class Link {
    private final Closeable socket;

    // Each goes up as a read or a write begins and again as it ends, so it is odd in between. The driver lets one
    // thread at a time do so. They are plain, since others only look for a value that has stood for seconds.
    private int reads;
    private int writes;

    /** When a read last returned. It is real time, not the pool's, because it is compared with a server's uptime. */
    private long heardAt = System.nanoTime();

    /** The session at the other end, or null if the server cannot be asked about it. */
    volatile @Nullable SessionId session;

    private volatile @Nullable String whyCut;

    Link(Closeable socket) {
        this.socket = socket;
    }

    /** Returns a number that stays the same while one wait lasts, or 0 if there is none that a server could explain. */
    public long currentWait() {
        long steps = steps();
        return session != null && whyCut == null && isBlocked(steps) ? steps : 0;
    }

    /** Returns why the pool has cut it, or null if it has not. */
    public @Nullable String whyCut() {
        return whyCut;
    }

    long silentMicros() {
        return (System.nanoTime() - heardAt) / 1000;
    }

    long steps() {
        return (long) reads << 32 | Integer.toUnsignedLong(writes);
    }

    static boolean isBlocked(long steps) {
        return (steps & (1L << 32 | 1)) != 0;
    }

    /** Closes the socket, which fails a call that is blocked on it. */
    public void cut(String why) throws SQLException {
        whyCut = why;
        try {
            socket.close();
        } catch (IOException failure) {
            throw new SQLException("Cannot close the connection's socket", "08006", failure);
        }
    }

    private IOException explain(IOException failure) {
        String why = whyCut;
        return why == null ? failure : new SocketException("The pool closed this socket, because " + why);
    }

    InputStream watch(InputStream stream) {
        return new FilterInputStream(stream) {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int step = reads | 1;
                reads = step;
                try {
                    int count = in.read(bytes, offset, length);
                    heardAt = System.nanoTime();
                    return count;
                } catch (IOException failure) {
                    throw explain(failure);
                } finally {
                    reads = step + 1;
                }
            }
        };
    }

    OutputStream watch(OutputStream stream) {
        return new FilterOutputStream(stream) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                int step = writes | 1;
                writes = step;
                try {
                    out.write(bytes, offset, length);
                } catch (IOException failure) {
                    throw explain(failure);
                } finally {
                    writes = step + 1;
                }
            }
        };
    }
}
