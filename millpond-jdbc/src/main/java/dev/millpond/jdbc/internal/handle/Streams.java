package dev.millpond.jdbc.internal.handle;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;

/** Ties the streams of columns and large objects to their borrow, since they read and write through the connection. */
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

    private static int call(Loan loan, Read read) throws IOException {
        if (!loan.tryEnter()) {
            throw new IOException("Connection is closed", loan.closed());
        }
        try {
            return read.run();
        } catch (IOException | Error failure) {
            loan.unjudgedFailures++;
            loan.failed(failure);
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

    static InputStream guard(Loan loan, InputStream stream) {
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

    static Reader guard(Loan loan, Reader stream) {
        return new Reader() {
            @Override
            public int read(char[] chars, int from, int count) throws IOException {
                return call(loan, () -> stream.read(chars, from, count));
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
