package bea.jolt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Objects;

public class JoltSession implements Session {
    private final Socket socket;
    private final BufferedReader replies;

    public JoltSession(
            JoltSessionAttributes attributes, String user, String role, String password, String appPassword) {
        URI address = URI.create((String) attributes.values.get(JoltSessionAttributes.APPADDRESS));
        try {
            socket = new Socket(Objects.requireNonNull(address.getHost()), address.getPort());
            socket.setSoTimeout(1000 * (Integer) attributes.values.get(JoltSessionAttributes.RECVTIMEOUT));
            replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        } catch (IOException failure) {
            throw new JoltException(JoltException.TPEJOLT, "Cannot connect");
        }
        try {
            exchange(String.join(" ", "LOGON", user, role, password, appPassword));
        } catch (JoltException refused) {
            disconnect();
            throw refused;
        }
    }

    /** Does not ask the server. */
    public boolean isAlive() {
        return !socket.isClosed();
    }

    public final void endSession() {
        disconnect();
    }

    private void disconnect() {
        try {
            socket.close();
        } catch (IOException failure) {
            throw new JoltException(JoltException.TPEJOLT, "Cannot log off");
        }
    }

    /** After a timeout it stays out of step, so that a pool which reused it would be found out. */
    final String exchange(String request) {
        try {
            socket.getOutputStream().write((request + "\n").getBytes(UTF_8));
            String reply = replies.readLine();
            if (reply == null) {
                throw new JoltException(JoltException.TPEJOLT, "Connection recv error");
            }
            if (reply.startsWith("ERROR ")) {
                throw new JoltException(Integer.parseInt(reply.substring(6)), "Refused: " + request);
            }
            return reply;
        } catch (SocketTimeoutException late) {
            throw new JoltException(JoltException.TPETIME, "Timed out");
        } catch (IOException failure) {
            throw new JoltException(JoltException.TPEJOLT, "Connection send error");
        }
    }
}
