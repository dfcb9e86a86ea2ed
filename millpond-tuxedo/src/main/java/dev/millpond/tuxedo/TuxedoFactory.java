package dev.millpond.tuxedo;

import dev.millpond.config.Secrets;
import dev.millpond.config.Settings;
import dev.millpond.pool.RemoteFactory;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Logs on and looks after sessions. What the pool keeps is an ended handle, which leads to its {@link Logon}. */
final class TuxedoFactory implements RemoteFactory<TuxedoSession> {
    private static final String LOGIN_REFUSED = "TPEPERM";
    private static final String SERVER_FULL = "TPELIMIT";

    private final Settings settings;
    private final List<Listener> listeners;
    private final Jolt jolt;
    private final AtomicInteger turn = new AtomicInteger();

    TuxedoFactory(Settings settings, ClassLoader loader) {
        this.settings = settings;
        this.listeners = settings.get(TuxedoSettings.ADDRESSES).stream()
                .map(Listener::new)
                .toList();
        this.jolt = Jolt.from(loader);
    }

    @Override
    public TuxedoSession create() throws InterruptedException {
        List<TuxedoException> failures = new ArrayList<>();
        int first = Math.floorMod(turn.getAndIncrement(), listeners.size());
        for (int i = 0; i < listeners.size(); i++) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            Listener listener = listeners.get((first + i) % listeners.size());
            try {
                Logon logon = new Logon(jolt, jolt.logOn(listener.address, settings), listener);
                TuxedoSession kept = logon.lend();
                logon.endHandle();
                return kept;
            } catch (TuxedoException failure) {
                failures.add(failure);
                if (failure.error().equals(LOGIN_REFUSED)) {
                    break; // Trying the other listeners too could lock the account.
                }
            }
        }
        throw summary(failures);
    }

    private TuxedoException summary(List<TuxedoException> failures) {
        TuxedoException last = failures.get(failures.size() - 1);
        String message = failures.stream().map(Throwable::getMessage).collect(Collectors.joining("; "));
        return new TuxedoException(scrub(message), last.error(), null, unlessRevealing(last.getCause()));
    }

    /** Drops Jolt's exception if it quotes a password. */
    private @Nullable Throwable unlessRevealing(@Nullable Throwable cause) {
        StringWriter trace = new StringWriter();
        if (cause != null) {
            cause.printStackTrace(new PrintWriter(trace));
        }
        return scrub(trace.toString()).equals(trace.toString()) ? cause : null;
    }

    private String scrub(String text) {
        return Secrets.scrub(text, settings, TuxedoSettings.ALL);
    }

    @Override
    public Refusal refusal(Throwable failure) {
        return switch (failure instanceof TuxedoException known ? known.error() : TuxedoException.UNKNOWN) {
            case LOGIN_REFUSED -> Refusal.CREDENTIALS;
            case SERVER_FULL -> Refusal.BUSY;
            default -> Refusal.UNREACHABLE;
        };
    }

    @Override
    public boolean validate(TuxedoSession session) {
        Logon logon = session.logon();
        if (!logon.isAlive()) {
            return false;
        }
        Optional<String> ping = settings.find(TuxedoSettings.PING_SERVICE);
        ping.ifPresent(service -> logon.call(service, Map.of()));
        // isAlive may not ask the server, so without a ping a sibling's fate is the best evidence.
        return ping.isPresent() || !logon.predatesALoss();
    }

    @Override
    public TuxedoSession handle(TuxedoSession session) {
        return session.logon().lend();
    }

    @Override
    public boolean resetMayBlock(TuxedoSession session) {
        // Ended first, so that no transaction can begin between this answer and the reset.
        session.logon().endHandle();
        return session.logon().inTransaction();
    }

    @Override
    public void reset(TuxedoSession session) {
        session.logon().reset();
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return failure instanceof TuxedoException known && known.isFatal();
    }

    @Override
    public void abort(TuxedoSession session) {
        session.logon().logOff();
    }

    @Override
    public void destroy(TuxedoSession session) {
        session.logon().close();
    }
}
