package dev.millpond.examples.kinds;

import dev.millpond.pool.Pool;
import dev.millpond.tuxedo.TuxedoPoolBuilder;
import dev.millpond.tuxedo.TuxedoReply;
import dev.millpond.tuxedo.TuxedoSession;
import java.time.Duration;
import java.util.Map;

/** Calls Tuxedo's sample service in a transaction. It needs jolt.jar. Arguments: //host:port, and a text. */
public final class TuxedoExample {
    private TuxedoExample() {}

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println(toUpper(arguments[0], arguments[1]));
    }

    static String toUpper(String address, String text) throws InterruptedException {
        try (Pool<TuxedoSession> tuxedo = TuxedoPoolBuilder.to(address)
                .receiveTimeout(Duration.ofSeconds(30))
                .pool()
                .maxSize(8)
                .build()) {
            return tuxedo.call(session -> {
                session.begin(Duration.ofSeconds(30));
                TuxedoReply reply = session.call("TOUPPER", Map.of("STRING", text));
                session.commit();
                return reply.get("STRING", String.class).orElseThrow();
            });
        }
    }
}
