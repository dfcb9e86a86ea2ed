package dev.millpond.socket;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.millpond.monitor.internal.PoolThreads;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.login.LoginException;
import org.jspecify.annotations.Nullable;

/**
 * The opening of one socket to any of several hosts, each on a thread of its own. The favourite starts at once, and so do the
 * hosts that are down, for which nobody waits. The reserves start when the favourite fails or has used up its head start.
 *
 * <p>Each socket has one owner: the caller if it is the first, and otherwise its attempt, which closes it. A loser is late
 * once it has taken the head start longer than the winner took. It runs on, since only its answer can tell a host that is slow
 * to refuse the login from a silent one.
 */
final class Race {
    /** The most that a silent host adds to a creation, until it is known to be down. */
    private static final long HEAD_START_NANOS = MILLISECONDS.toNanos(250);

    @FunctionalInterface
    interface Opener {
        /** Returns a socket that has been seen to work. An interrupt ends it. */
        Connection open(Endpoint endpoint) throws Exception;
    }

    private final Opener opener;
    private final @Nullable Attempt favourite;
    private final List<Host> skipped;

    /** Cancelled if the caller leaves without it. */
    private final CompletableFuture<Connection> first = new CompletableFuture<>();

    /** Attempts that have won or failed. */
    private final BlockingQueue<Attempt> ended = new LinkedBlockingQueue<>();

    // Changed only by the caller's thread, before there is a winner.
    private final List<Attempt> attempts = new ArrayList<>();
    private final List<Host> reserves;

    Race(Opener opener, @Nullable Host favourite, List<Host> down, List<Host> reserves, List<Host> skipped) {
        this.opener = opener;
        this.reserves = new ArrayList<>(reserves);
        this.skipped = skipped;
        this.favourite = favourite == null ? null : new Attempt(favourite);
        if (this.favourite != null) {
            attempts.add(this.favourite);
        }
        down.forEach(host -> attempts.add(new Attempt(host)));
    }

    /**
     * Runs the race.
     *
     * @param patienceNanos the age at which a loser is given up
     * @param background waits for the losers, and ends them if it is interrupted
     * @throws LoginException if every host refuses the login
     * @throws IOException naming each host and its failure
     */
    Connection finish(long patienceNanos, Executor background) throws Exception {
        try {
            attempts.forEach(Attempt::start);
            long allowed = awaitWinner().took + HEAD_START_NANOS;
            // At once for a favourite that was overtaken, so that the caller finds it down.
            attempts.forEach(attempt -> attempt.noteIfOlderThan(allowed));
            if (attempts.stream().anyMatch(attempt -> !attempt.over.get())) {
                background.execute(() -> awaitLosers(allowed, Math.max(allowed, patienceNanos)));
            }
            return first.join();
        } catch (Throwable failure) {
            attempts.forEach(Attempt::cancel);
            if (!first.cancel(false)) {
                attempts.forEach(attempt -> attempt.release(first.join()));
            }
            throw failure;
        }
    }

    private Attempt awaitWinner() throws Exception {
        long reservesDue = System.nanoTime() + HEAD_START_NANOS;
        for (int failures = 0; failures < attempts.size(); ) {
            Attempt next = reserves.isEmpty() ? ended.take() : ended.poll(reservesDue - System.nanoTime(), NANOSECONDS);
            if (next != null && next.failure == null) {
                return next;
            }
            failures += next == null ? 0 : 1;
            while ((next == null || next.equals(favourite)) && !reserves.isEmpty()) {
                Attempt reserve = new Attempt(reserves.remove(0));
                attempts.add(reserve);
                reserve.start();
            }
        }
        throw failureOfAll();
    }

    private Exception failureOfAll() {
        StringJoiner message = new StringJoiner("; ", "No host gave a socket: ", "");
        attempts.forEach(attempt -> message.add(attempt.host.endpoint.describe(attempt.failure)));
        skipped.forEach(host -> message.add(host.endpoint + " (not asked, since it has "
                + (host.isResting() ? "just refused the login)" : "yet to answer an earlier attempt)")));
        Exception all = attempts.stream().allMatch(attempt -> attempt.failure instanceof LoginException)
                ? new LoginException(message.toString())
                : new IOException(message.toString());
        attempts.forEach(attempt -> all.addSuppressed(attempt.failure));
        return all;
    }

    private void awaitLosers(long allowed, long patience) {
        try {
            for (Attempt attempt : attempts) {
                attempt.awaitAge(allowed);
                attempt.noteIfOlderThan(allowed);
            }
            for (Attempt attempt : attempts) {
                attempt.awaitAge(patience);
                attempt.end(() -> attempt.host.failed(attempt.silence()));
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } finally {
            attempts.forEach(Attempt::cancel);
        }
    }

    static Thread daemon(Object name, Runnable work) {
        return PoolThreads.daemon("millpond-socket-" + name, work);
    }

    /** It counts as a socket of its host from its making until it fails or its socket is closed. */
    private final class Attempt {
        final Host host;
        private final long begunAt = System.nanoTime();
        private final Thread thread;

        // Published through `ended`.
        long took;

        @Nullable
        Throwable failure;

        /** Set by its outcome, or by giving it up. After that it says nothing of the host. */
        final AtomicBoolean over = new AtomicBoolean();

        /** A host that works but is late stays skipped, or each creation would wait for it. */
        private volatile boolean late;

        Attempt(Host host) {
            this.host = host;
            this.thread = daemon(host.endpoint, this::run);
            host.sockets.incrementAndGet();
            host.attempts.incrementAndGet();
        }

        void start() {
            thread.start();
        }

        private void run() {
            Connection connection;
            try {
                connection = opener.open(host.endpoint);
            } catch (Throwable thrown) {
                fail(thrown);
                return;
            }
            took = age();
            try {
                end(late ? () -> {} : host::worked);
            } finally {
                if (first.complete(connection)) {
                    ended.add(this);
                } else {
                    release(connection);
                }
            }
        }

        private void fail(Throwable thrown) {
            failure = thrown;
            host.sockets.decrementAndGet();
            try {
                end(() -> host.failed(thrown));
            } finally {
                ended.add(this);
            }
        }

        /** Tells the host the outcome, if this is the first. */
        private void end(Runnable outcome) {
            if (over.compareAndSet(false, true)) {
                try {
                    outcome.run();
                } finally {
                    host.attempts.decrementAndGet();
                }
            }
        }

        /** Closes the socket, if it is this attempt's. */
        void release(Connection connection) {
            if (connection.endpoint().equals(host.endpoint)) {
                host.sockets.decrementAndGet();
                try {
                    connection.close();
                } catch (IOException ignored) {
                    // It is closed all the same, and nobody has used it.
                }
            }
        }

        void cancel() {
            end(() -> {});
            thread.interrupt();
        }

        void noteIfOlderThan(long allowed) {
            if (!over.get() && !late && age() >= allowed) {
                late = true;
                host.wasLate(silence());
            }
        }

        /** Waits until it has ended or is this old. */
        void awaitAge(long nanos) throws InterruptedException {
            while (thread.isAlive() && age() < nanos) {
                NANOSECONDS.timedJoin(thread, nanos - age());
            }
        }

        private long age() {
            return System.nanoTime() - begunAt;
        }

        SocketTimeoutException silence() {
            return new SocketTimeoutException(
                    "It had not answered after " + NANOSECONDS.toMillis(age()) + " ms, and another host had");
        }
    }
}
