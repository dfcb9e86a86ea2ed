package dev.millpond.socket;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Objects;

/**
 * A TCP connection that can be read without waiting, which a plain {@link Socket} cannot. It is a Socket only so that
 * TLS can be layered over it, and implements just what that layer calls.
 */
final class Wire extends Socket {
    private final SocketChannel channel;
    private final Socket socket;
    private final InputStream blockingInput;
    private final ByteBuffer received = ByteBuffer.allocate(8192).limit(0);
    private final InputStream input = new Input();

    /** False while a read must time out at once instead of waiting. */
    private boolean waits = true;

    private Wire(SocketChannel channel) throws IOException {
        super((SocketImpl) null);
        this.channel = channel;
        this.socket = channel.socket();
        this.blockingInput = socket.getInputStream();
    }

    /** Connects to the first of the host's addresses that accepts. It looks them up each time, as hosts move. */
    static Wire connect(String host, int port, int timeoutMillis) throws IOException {
        InetAddress[] addresses = InetAddress.getAllByName(host);
        for (int i = 0; ; i++) {
            try {
                return connect(new InetSocketAddress(addresses[i], port), timeoutMillis);
            } catch (IOException failure) {
                if (i == addresses.length - 1) {
                    throw failure;
                }
            }
        }
    }

    private static Wire connect(InetSocketAddress address, int timeoutMillis) throws IOException {
        SocketChannel channel = SocketChannel.open();
        try {
            channel.socket().setTcpNoDelay(true);
            channel.socket().setKeepAlive(true);
            channel.socket().connect(address, timeoutMillis);
            return new Wire(channel);
        } catch (Throwable failure) {
            channel.close();
            throw failure;
        }
    }

    /**
     * Tells, without waiting, whether the peer has neither closed nor sent anything for the application. What TLS sends
     * for itself, such as a session ticket, is taken in. No other thread may be reading or writing.
     *
     * @param top the stream that the application reads: this wire's own, or the TLS layer's
     */
    boolean isQuiet(InputStream top) throws IOException {
        waits = false;
        channel.configureBlocking(false);
        try {
            if (top.available() == 0 && fill() == 0) {
                return true;
            }
            int unused = top.read();
            return false;
        } catch (SocketTimeoutException nothingForTheApplication) {
            return true;
        } finally {
            waits = true;
            channel.configureBlocking(true);
        }
    }

    /** Returns how many bytes are at hand, after receiving some if there were none; -1 at the end of the stream. */
    private int fill() throws IOException {
        if (received.hasRemaining()) {
            return received.remaining();
        }
        int count = 0;
        try {
            count = waits ? blockingInput.read(received.array()) : channel.read(received.clear());
            return count;
        } finally {
            received.position(0).limit(Math.max(0, count));
        }
    }

    private final class Input extends InputStream {
        @Override
        public int read() throws IOException {
            return hasMore() ? Byte.toUnsignedInt(received.get()) : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            if (length > 0 && !hasMore()) {
                return -1;
            }
            int count = Math.min(length, received.remaining());
            received.get(bytes, offset, count);
            return count;
        }

        private boolean hasMore() throws IOException {
            int count = fill();
            if (count == 0) {
                throw new SocketTimeoutException("Nothing has arrived");
            }
            return count > 0;
        }

        @Override
        public int available() {
            return received.remaining();
        }
    }

    /** Counts the bytes that the system has received and this wire has not read yet. */
    int waitingInSystem() throws IOException {
        return blockingInput.available();
    }

    @Override
    public InputStream getInputStream() {
        return input;
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return socket.getOutputStream();
    }

    @Override
    public boolean isConnected() {
        return true;
    }

    @Override
    public boolean isClosed() {
        return !channel.isOpen();
    }

    @Override
    public int getPort() {
        return socket.getPort();
    }

    @Override
    public int getSoLinger() {
        return -1;
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // The channel has its own locks.
    public int getSoTimeout() throws SocketException {
        return socket.getSoTimeout();
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // The channel has its own locks.
    public void setSoTimeout(int millis) throws SocketException {
        socket.setSoTimeout(millis);
    }

    @Override
    public void shutdownInput() throws IOException {
        channel.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        channel.shutdownOutput();
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // The channel has its own locks.
    public void close() throws IOException {
        channel.close();
    }
}
