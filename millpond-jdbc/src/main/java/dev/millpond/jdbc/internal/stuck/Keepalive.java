package dev.millpond.jdbc.internal.stuck;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketOption;
import java.util.HashMap;
import java.util.Map;

/**
 * Shortens a socket's TCP keepalive from the usual two hours. A host that has lost the connection says so at the next
 * probe. A silent one gets two minutes, so that a short outage of the network kills no long query.
 */
final class Keepalive {
    private static final String IDLE = "TCP_KEEPIDLE";
    private static final String INTERVAL = "TCP_KEEPINTERVAL";
    private static final String COUNT = "TCP_KEEPCOUNT";
    private static final Map<String, Integer> PROMPT = Map.of(IDLE, 30, INTERVAL, 10, COUNT, 12);

    private Keepalive() {}

    /** Sets the times, unless the system's are shorter. Whether keepalive is on at all is left to the driver's property. */
    static void hasten(Socket socket) {
        try {
            setTimes(socket);
        } catch (IOException | UnsupportedOperationException refused) {
            // The system's own times hold.
        }
    }

    @SuppressWarnings("unchecked")
    private static void setTimes(Socket socket) throws IOException {
        // By name, since not every system has these options, and not every runtime has the module that declares them.
        Map<SocketOption<Integer>, Integer> changes = new HashMap<>();
        Map<String, Integer> present = new HashMap<>();
        for (SocketOption<?> option : socket.supportedOptions()) {
            Integer wanted = PROMPT.get(option.name());
            if (wanted != null) {
                changes.put((SocketOption<Integer>) option, wanted);
                present.put(option.name(), (Integer) socket.getOption(option));
            }
        }
        if (present.size() == PROMPT.size() && seconds(present) > seconds(PROMPT)) {
            for (Map.Entry<SocketOption<Integer>, Integer> change : changes.entrySet()) {
                socket.setOption(change.getKey(), change.getValue());
            }
        }
    }

    private static int seconds(Map<String, Integer> values) {
        return values.getOrDefault(IDLE, 0) + values.getOrDefault(INTERVAL, 0) * values.getOrDefault(COUNT, 0);
    }
}
