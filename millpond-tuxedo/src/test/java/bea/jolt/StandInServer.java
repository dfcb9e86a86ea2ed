package bea.jolt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.testkit.FaultProxy;
import dev.millpond.testkit.Loopback;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Plays Tuxedo for the stand-ins. Its services are TOUPPER, STORE, WITHDRAW, which fails, and HANG. */
public final class StandInServer implements AutoCloseable {
    /** Every line that it has received. */
    public final List<String> requests = new CopyOnWriteArrayList<>();

    /** What STORE has made permanent. */
    public final List<String> stored = new CopyOnWriteArrayList<>();

    /** The error to give for a verb, such as LOGON or COMMIT, or for a service. */
    public final Map<String, Integer> errors = new ConcurrentHashMap<>();

    /** All its connections pass through here. */
    public final FaultProxy link;

    private final ServerSocket listener;

    public StandInServer() {
        try {
            listener = new ServerSocket(0, 0, InetAddress.getAllByName(Loopback.HOST)[0]);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        link = FaultProxy.to(listener.getLocalPort());
        inBackground(this::serveNext);
    }

    public String address() {
        return "//" + Loopback.HOST + ":" + link.port();
    }

    /** Resets every connection, which loses its session and transaction, and accepts no more. */
    public void kill() {
        link.refuse();
        link.cut();
    }

    public void restart() {
        link.restore();
    }

    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "stand-in-tuxedo");
        thread.setDaemon(true);
        thread.start();
    }

    private void serveNext() {
        try (Socket client = listener.accept()) {
            inBackground(this::serveNext);
            List<String> uncommitted = new ArrayList<>();
            BufferedReader lines = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
            for (String line; (line = lines.readLine()) != null; ) {
                requests.add(line);
                if (!line.startsWith("HANG")) {
                    client.getOutputStream().write((answer(line.split(" ", 3), uncommitted) + "\n").getBytes(UTF_8));
                }
            }
        } catch (IOException closed) {
            // The session is over, and its transaction with it.
        }
    }

    private String answer(String[] request, List<String> uncommitted) {
        Integer error = errors.get(request[0]);
        if (error != null) {
            uncommitted.clear();
            return "ERROR " + error;
        }
        switch (request[0]) {
            case "LOGON", "BEGIN" -> {}
            case "STORE" -> (request[1].equals("TRANSACTION") ? uncommitted : stored).add(request[2]);
            case "COMMIT" -> {
                stored.addAll(uncommitted);
                uncommitted.clear();
            }
            case "ROLLBACK" -> uncommitted.clear();
            case "TOUPPER" -> {
                return "0 " + request[2].toUpperCase(Locale.ROOT);
            }
            case "WITHDRAW" -> {
                return "17 insufficient funds";
            }
            default -> {
                return "ERROR " + JoltException.TPENOENT;
            }
        }
        return "0 done";
    }

    @Override
    public void close() throws IOException {
        link.close();
        listener.close();
    }
}
