package dev.millpond.jdbc.internal.handle;

import static dev.millpond.jdbc.internal.vendor.Dialects.DRIVERS;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.Writer;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** Ties the streams of columns and large objects to their borrow, if they read or write through the connection. */
final class Streams {
    @FunctionalInterface
    private interface Read {
        int run() throws IOException;
    }

    @FunctionalInterface
    private interface Write {
        void run() throws IOException;
    }

    private Streams() {}

    static InputStream handOut(ConnectionHandle loan, InputStream stream) {
        String product = product(loan);
        if (stream.getClass() == ByteArrayInputStream.class) {
            return DRIVERS.streamsShareABuffer(product)
                    ? new ByteArrayInputStream(((ByteArrayInputStream) stream).readAllBytes())
                    : stream;
        }
        return DRIVERS.isPlain(stream) || DRIVERS.streamsArePlain(product) ? stream : guard(loan, stream);
    }

    static Reader handOut(ConnectionHandle loan, Reader stream) {
        if (DRIVERS.isPlain(stream)) {
            return stream;
        }
        String product = product(loan);
        if (stream.getClass() == InputStreamReader.class && DRIVERS.streamsShareABuffer(product)) {
            StringWriter text = new StringWriter();
            try {
                stream.transferTo(text);
            } catch (IOException impossible) {
                throw new IllegalStateException("Bytes in memory could not be read", impossible);
            }
            return new StringReader(text.toString());
        }
        return DRIVERS.streamsArePlain(product) ? stream : guard(loan, stream);
    }

    /** Streams are mostly of the JDK's classes, so it is the database that tells what is behind them. */
    private static String product(ConnectionHandle loan) {
        try {
            DatabaseMetaData metadata = loan.connection.getMetaData();
            return metadata == null ? "" : String.valueOf(metadata.getDatabaseProductName());
        } catch (SQLException unknown) {
            return "";
        }
    }

    private static int call(Loan loan, Read read) throws IOException {
        if (!loan.tryEnter()) {
            SQLException refusal = LateUse.refusal(loan, "A stream");
            throw new IOException(refusal.getMessage(), refusal);
        }
        try {
            return read.run();
        } catch (IOException | Error failure) {
            loan.unjudgedFailures++;
            loan.noteFailure(failure);
            throw failure;
        } finally {
            loan.exitAfterWork();
        }
    }

    private static void run(Loan loan, Write write) throws IOException {
        call(loan, () -> {
            write.run();
            return 0;
        });
    }

    private static void closeIfOpen(Loan loan, Closeable stream) throws IOException {
        if (loan.tryEnter()) {
            try {
                stream.close();
            } finally {
                loan.exitAfterWork();
            }
        }
    }

    private static InputStream guard(Loan loan, InputStream stream) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return call(loan, () -> stream.read());
            }

            @Override
            public int read(byte[] bytes, int from, int count) throws IOException {
                return call(loan, () -> stream.read(bytes, from, count));
            }

            @Override
            public int available() throws IOException {
                return call(loan, () -> stream.available());
            }

            @Override
            public long skip(long count) throws IOException {
                return call(loan, () -> (int) stream.skip(Math.min(count, Integer.MAX_VALUE)));
            }

            @Override
            public boolean markSupported() {
                return stream.markSupported();
            }

            @Override
            public void mark(int limit) {
                if (loan.tryEnter()) {
                    try {
                        stream.mark(limit);
                    } finally {
                        loan.exitAfterWork();
                    }
                }
            }

            @Override
            public void reset() throws IOException {
                run(loan, () -> stream.reset());
            }

            @Override
            public void close() throws IOException {
                closeIfOpen(loan, stream);
            }
        };
    }

    static OutputStream guard(Loan loan, OutputStream stream) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                run(loan, () -> stream.write(value));
            }

            @Override
            public void write(byte[] bytes, int from, int count) throws IOException {
                run(loan, () -> stream.write(bytes, from, count));
            }

            @Override
            public void flush() throws IOException {
                run(loan, () -> stream.flush());
            }

            @Override
            public void close() throws IOException {
                closeIfOpen(loan, stream);
            }
        };
    }

    private static Reader guard(Loan loan, Reader stream) {
        return new Reader() {
            @Override
            public int read(char[] chars, int from, int count) throws IOException {
                return call(loan, () -> stream.read(chars, from, count));
            }

            @Override
            public boolean ready() throws IOException {
                return call(loan, () -> stream.ready() ? 1 : 0) == 1;
            }

            @Override
            public boolean markSupported() {
                return stream.markSupported();
            }

            @Override
            public void mark(int limit) throws IOException {
                run(loan, () -> stream.mark(limit));
            }

            @Override
            public void reset() throws IOException {
                run(loan, () -> stream.reset());
            }

            @Override
            public void close() throws IOException {
                closeIfOpen(loan, stream);
            }
        };
    }

    static Writer guard(Loan loan, Writer stream) {
        return new Writer() {
            @Override
            public void write(char[] chars, int from, int count) throws IOException {
                run(loan, () -> stream.write(chars, from, count));
            }

            @Override
            public void flush() throws IOException {
                run(loan, () -> stream.flush());
            }

            @Override
            public void close() throws IOException {
                closeIfOpen(loan, stream);
            }
        };
    }
}
