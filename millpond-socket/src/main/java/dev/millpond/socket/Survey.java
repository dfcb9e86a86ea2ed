package dev.millpond.socket;

import static dev.millpond.socket.SocketSettings.HANDSHAKE;
import static dev.millpond.socket.SocketSettings.HANDSHAKE_REPLY;
import static dev.millpond.socket.SocketSettings.PING;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.PoolSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import javax.security.auth.login.LoginException;
import org.jspecify.annotations.Nullable;

/** What {@code millpond check} does with a socket pool. */
final class Survey {
    /** How long the others are waited for once a host has worked. */
    private static final int LATE_SECONDS = 2;

    private record Outcome(Endpoint endpoint, @Nullable Throwable failure) {}

    private Survey() {}

    /** Tries every host. It passes if one works and none refuses the login. */
    static void run(Settings settings, Consumer<String> findings) throws Exception {
        findings.accept(whatIsTried(settings));
        // Said beforehand, since the caller's time may run out before the read's does.
        for (Setting<String> request : List.of(HANDSHAKE, PING)) {
            settings.find(request)
                    .flatMap(text -> TextConversation.missingLineEnd(request.name(), text))
                    .ifPresent(findings);
        }
        SocketFactory factory = SocketFactory.of(settings, null, null, null);
        Duration pingLimit = settings.get(PoolSettings.VALIDATION_TIMEOUT);
        List<Endpoint> endpoints = Endpoint.listed(settings);
        if (endpoints.size() == 1) {
            factory.openAndPing(endpoints.get(0), pingLimit).close();
            return;
        }
        BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
        List<Thread> threads = endpoints.stream()
                .map(endpoint -> Race.daemon(endpoint, () -> outcomes.add(tryOne(factory, endpoint, pingLimit))))
                .toList();
        try {
            threads.forEach(Thread::start);
            judge(new ArrayList<>(endpoints), outcomes, findings);
        } finally {
            threads.forEach(Thread::interrupt);
        }
    }

    private static String whatIsTried(Settings settings) {
        List<String> steps =
                new ArrayList<>(List.of(settings.get(SocketSettings.TLS) ? "connects with TLS" : "connects"));
        if (settings.isSet(HANDSHAKE) || settings.isSet(HANDSHAKE_REPLY)) {
            steps.add("runs the handshake");
        }
        return settings.isSet(PING)
                ? String.join(", ", steps) + " and sends the ping"
                : "only " + String.join(" and ", steps) + ", since no ping is set";
    }

    private static Outcome tryOne(SocketFactory factory, Endpoint endpoint, Duration pingLimit) {
        try {
            factory.openAndPing(endpoint, pingLimit).close();
            return new Outcome(endpoint, null);
        } catch (Throwable failure) {
            return new Outcome(endpoint, failure);
        }
    }

    private static void judge(List<Endpoint> unheard, BlockingQueue<Outcome> outcomes, Consumer<String> findings)
            throws IOException, InterruptedException {
        List<String> failures = new ArrayList<>();
        boolean worked = false;
        boolean refused = false;
        long deadline = 0;
        while (!unheard.isEmpty()) {
            Outcome next = worked ? outcomes.poll(deadline - System.nanoTime(), NANOSECONDS) : outcomes.take();
            if (next == null) {
                break;
            }
            unheard.remove(next.endpoint);
            if (next.failure == null) {
                findings.accept("up: " + next.endpoint);
                deadline = worked ? deadline : System.nanoTime() + SECONDS.toNanos(LATE_SECONDS);
                worked = true;
            } else {
                String failure = next.endpoint.describe(next.failure);
                findings.accept("down: " + failure);
                failures.add(failure);
                refused |= next.failure instanceof LoginException;
            }
        }
        unheard.forEach(endpoint -> findings.accept("down: " + endpoint + " (no answer)"));
        if (!worked || refused) {
            throw new IOException(
                    (worked ? "A host refuses the login: " : "No host gave a socket: ") + String.join("; ", failures));
        }
    }
}
