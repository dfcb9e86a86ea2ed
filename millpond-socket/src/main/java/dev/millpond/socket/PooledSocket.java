package dev.millpond.socket;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's use of a socket. Once the lease has ended, it and its streams throw {@link SocketException}. One thread
 * may read while another writes. Closing a stream leaves the socket open for the pool.
 *
 * <p>The socket is not lent again if it saw an error, a timeout or the end of its stream, or if it comes back with
 * bytes unread or unflushed, or with a request unanswered. The borrower need only close the lease.
 */
public final class PooledSocket {
    /** Far enough below zero that the calls still running cannot change the sign. */
    private static final int ENDED = Integer.MIN_VALUE / 2;

    private final Connection connection;
    private final InputStream input = new Input();
    private final OutputStream output = new Output();

    /** The calls in progress, or negative once the lease has ended, after which no call starts. */
    private final AtomicInteger calls = new AtomicInteger();

    /** The thread that wrote last, while its bytes are unflushed. */
    private volatile @Nullable Thread unflushedBy;

    /** Whether nothing has been read since the last write. */
    private volatile boolean unanswered;

    PooledSocket(Connection connection) {
        this.connection = connection;
    }

    /** Returns the stream to read from. It is buffered, and a read first flushes what its own thread has written. */
    public InputStream getInputStream() {
        return input;
    }

    /** Returns the stream to write to. It is buffered. */
    public OutputStream getOutputStream() {
        return output;
    }

    /** Changes the limit on one read until the lease ends; zero means none. */
    public void setReadTimeout(Duration time) throws IOException {
        int millis = SocketSettings.millis(SocketSettings.READ_TIMEOUT.check(time));
        perform(() -> {
            connection.setReadTimeout(millis);
            return 0;
        });
    }

    @Override
    public String toString() {
        return "PooledSocket[" + connection + "]";
    }

    Connection connection() {
        return connection;
    }

    /** Makes this handle inert, and marks the connection as spoiled if it was left in the middle of something. */
    void end(boolean oneWay) {
        int running = calls.getAndSet(ENDED);
        if (running > 0) {
            connection.spoil("another thread was still using it", null);
        } else if (unflushedBy != null) {
            connection.spoil("it has bytes that were not flushed", null);
        } else if (unanswered && !oneWay) {
            connection.spoil("no reply was read after the last write (set oneWay if none is due)", null);
        }
    }

    @FunctionalInterface
    private interface Operation {
        int run() throws IOException;
    }

    private int perform(Operation operation) throws IOException {
        if (calls.getAndUpdate(count -> count < 0 ? count : count + 1) < 0) {
            throw new SocketException("The lease of this socket has ended");
        }
        try {
            return operation.run();
        } catch (Throwable failure) {
            connection.spoil("it saw an error or a timeout", failure);
            throw failure;
        } finally {
            calls.decrementAndGet();
        }
    }

    private int receive(Operation read) throws IOException {
        if (unflushedBy == Thread.currentThread()) {
            output.flush();
        }
        return perform(() -> {
            int result = read.run();
            if (result < 0) {
                connection.spoil("the server closed it", null);
            }
            if (unanswered) {
                unanswered = false;
            }
            return result;
        });
    }

    private final class Input extends InputStream {
        @Override
        public int read() throws IOException {
            return receive(connection.input()::read);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            return length == 0
                    ? perform(() -> 0)
                    : receive(() -> connection.input().read(bytes, offset, length));
        }

        @Override
        public int available() throws IOException {
            return perform(connection::available);
        }
    }

    private final class Output extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            perform(() -> {
                if (length > 0) {
                    unflushedBy = Thread.currentThread();
                    unanswered = true;
                    connection.output().write(bytes, offset, length);
                }
                return length;
            });
        }

        @Override
        public void flush() throws IOException {
            perform(() -> {
                // Cleared first, so that a write beside this flush is not forgotten.
                unflushedBy = null;
                connection.output().flush();
                return 0;
            });
        }

        @Override
        public void close() throws IOException {
            if (unflushedBy != null) {
                flush();
            }
        }
    }
}
