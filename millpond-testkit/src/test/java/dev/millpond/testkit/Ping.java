package dev.millpond.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;

/** The smallest conversation with Redis. */
final class Ping {
    private Ping() {}

    static void send(Socket socket) throws IOException {
        socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
    }

    static void receive(Socket socket) throws IOException {
        String reply = new String(socket.getInputStream().readNBytes(7), US_ASCII);
        if (!reply.equals("+PONG\r\n")) {
            throw new IOException("Unexpected reply: " + reply);
        }
    }

    static void roundTrip(Socket socket) throws IOException {
        send(socket);
        receive(socket);
    }
}
