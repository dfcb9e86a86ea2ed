package dev.millpond.examples.kinds;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.pool.Pool;
import dev.millpond.socket.PooledSocket;
import dev.millpond.socket.SocketPoolBuilder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** Asks Redis how many keys it has. Arguments: its host and port. */
public final class SocketExample {
    private SocketExample() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println(countKeys(arguments[0], Integer.parseInt(arguments[1])));
    }

    static String countKeys(String host, int port) throws IOException, InterruptedException {
        try (Pool<PooledSocket> redis = SocketPoolBuilder.to(host, port)
                .ping("PING\r\n")
                .pingReply("+PONG\r\n")
                .pool()
                .maxSize(8)
                .build()) {
            return redis.call(socket -> {
                socket.getOutputStream().write("DBSIZE\r\n".getBytes(UTF_8));
                socket.getOutputStream().flush();
                return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
            });
        }
    }
}
