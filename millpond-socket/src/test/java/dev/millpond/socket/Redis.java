package dev.millpond.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testkit.RedisServer;
import java.io.EOFException;
import java.io.IOException;

/** Just enough of a Redis client. It reads no byte past the reply. */
final class Redis {
    private Redis() {}

    static SocketPoolBuilder plain(RedisServer server) {
        return SocketPoolBuilder.to(server.host(), server.port());
    }

    static SocketPoolBuilder secure(RedisServer server) {
        return SocketPoolBuilder.to("localhost", server.port()).tls(true).trustedCertificates(server.certificate());
    }

    static void send(PooledSocket socket, String command) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(UTF_8));
        socket.getOutputStream().flush();
    }

    static String readLine(PooledSocket socket) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = socket.getInputStream().read()) != '\n'; line.append((char) next)) {
            if (next < 0) {
                throw new EOFException();
            }
        }
        return line.toString().strip();
    }

    static String ask(PooledSocket socket, String command) throws IOException {
        send(socket, command);
        return readLine(socket);
    }

    /** Returns the number by which the server knows the socket. */
    static String id(PooledSocket socket) throws IOException {
        String reply = ask(socket, "CLIENT ID");
        assertThat(reply).as("the reply to CLIENT ID").matches(":\\d+");
        return reply.substring(1);
    }
}
