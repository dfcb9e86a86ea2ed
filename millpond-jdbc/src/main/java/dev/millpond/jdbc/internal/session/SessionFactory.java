package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Setting;
import dev.millpond.jdbc.Credentials;
import dev.millpond.jdbc.CredentialsProvider;
import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.jdbc.SessionReset;
import dev.millpond.jdbc.internal.sql.SqlScanner;
import dev.millpond.jdbc.internal.vendor.Dialect;
import dev.millpond.jdbc.internal.vendor.Dialects;
import dev.millpond.jdbc.internal.vendor.Storage;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.pool.RemoteFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens, checks and closes one pool's connections. Nothing that it throws shows a secret. Thread-safe. */
public final class SessionFactory implements RemoteFactory<Session>, AutoCloseable {
    /** Cancelling, and with some drivers aborting, opens a second connection, which hangs when the first does. */
    private static final long ABORT_STEP_MILLIS = 500;

    /** The recipe in force, with what follows from it. */
    private record Plan(Recipe recipe, Source source, Roles roles) {}

    private final String name;
    private final ClassLoader loader = Beans.contextLoader();
    private final PoolThreads helpers;
    private final ProviderGate gate;
    private final MemoryKeeper keeper = new MemoryKeeper();
    private final Map<List<Object>, SqlScanner> scanners = new ConcurrentHashMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();

    private volatile Plan plan;
    private volatile boolean connected;

    // About the last creation that failed.
    private volatile @Nullable Recipe failedRecipe;
    private volatile @Nullable SQLException setUpFailure;

    /** Finds the source of connections, without connecting; see {@link Source#of}. */
    public SessionFactory(String name, Recipe recipe, MonotonicClock clock) throws SQLException {
        this.name = name;
        this.plan = new Plan(recipe, Source.of(recipe, loader), new Roles());
        this.helpers = new PoolThreads(name + "-abort", null);
        this.gate = new ProviderGate(clock);
        warnOfLastingSetUp(recipe);
    }

    private void warnOfLastingSetUp(Recipe recipe) {
        List<Setting<String>> lasting = Stream.of(
                        JdbcSettings.SCHEMA, JdbcSettings.TRANSACTION_ISOLATION, JdbcSettings.CONNECTION_INIT_SQL)
                .filter(recipe.settings()::isSet)
                .toList();
        if (recipe.settings().get(JdbcSettings.SESSION_RESET) == SessionReset.NEVER && !lasting.isEmpty()) {
            Warnings.warn(
                    name + ": sessionReset is never, but " + lasting
                            + " change each new session. Behind a proxy that pools by transaction, make them defaults of the database user instead.");
        }
    }

    /** Makes later connections by another recipe. */
    public synchronized void use(Recipe next) throws SQLException {
        if (next.fits(plan.recipe)) {
            plan = new Plan(next, plan.source, plan.roles);
        } else {
            plan = new Plan(next, Source.of(next, loader), new Roles());
            gate.open();
            warnOfLastingSetUp(next);
        }
    }

    /** Returns the recipe in force. */
    public Recipe recipe() {
        return plan.recipe;
    }

    /** Returns the DataSource that connections come from, unless that is a driver. */
    public @Nullable DataSource dataSource() {
        return plan.source.dataSource();
    }

    /** Tells whether a connection has ever been made. */
    public boolean hasConnected() {
        return connected;
    }

    /** Tells whether the login changed while the last failed creation was in flight. */
    public boolean failedOnOldLogin() {
        Recipe failed = failedRecipe;
        return failed != null && !failed.credentials().equals(recipe().credentials());
    }

    /** Tells whether a creation failed after it had connected, which trying again will not mend. */
    @SuppressWarnings("ReferenceEquality")
    public boolean failedInSetUp(SQLException failure) {
        return failure == setUpFailure;
    }

    /** Lets the next creation try a login that was refused. */
    public void retryLogin() {
        gate.open();
    }

    @Override
    public Session create() throws SQLException {
        Plan using = plan;
        Scrubber scrubber = new Scrubber(using.recipe);
        Session kept = keeper.take(using.recipe);
        Connection raw = kept != null ? kept.raw() : connect(using, scrubber);
        Session stillWanted = null;
        try {
            if (kept != null) {
                kept.cleanup().run(Marks.SESSION, true);
                stillWanted = kept; // It works, so what fails from here on is the recipe.
            }
            Session session = SetUp.run(this, using.recipe, using.source.className(), raw, kept == null);
            keeper.opened(session.database()).forEach(SessionFactory::closeQuietly);
            connected = true;
            return session;
        } catch (Throwable failure) {
            SQLException clean = scrubber.scrub(failure);
            setUpFailure = clean;
            if (stillWanted != null && keeper.keep(stillWanted, tryRollback(stillWanted))) {
                throw clean;
            }
            try {
                closePhysically(raw);
            } catch (SQLException | RuntimeException alsoFailed) {
                clean.addSuppressed(scrubber.scrub(alsoFailed));
            }
            throw clean;
        }
    }

    private Connection connect(Plan using, Scrubber scrubber) throws SQLException {
        CredentialsProvider provider = using.recipe.provider();
        Credentials login = using.recipe.credentials();
        Map<String, String> rotating = Map.of();
        try {
            if (provider != null) {
                login = Objects.requireNonNull(provider.getCredentials(), "The credentials provider returned null");
                rotating = Map.copyOf(provider.getProperties(login));
                scrubber.add(login, rotating);
            }
        } catch (RuntimeException failure) {
            throw scrubber.scrub(failure);
        }
        gate.check(List.of(login, rotating));
        try {
            return using.source.connect(login, rotating);
        } catch (SQLException | RuntimeException failure) {
            SQLException clean = scrubber.scrub(failure);
            failedRecipe = using.recipe;
            if (provider != null && Dialects.refusal(expectedDialect(), clean) == Refusal.CREDENTIALS) {
                gate.refused(List.of(login, rotating), clean);
            }
            throw clean;
        }
    }

    private Dialect expectedDialect() {
        return Dialects.of(plan.source.className(), recipe().text(JdbcSettings.URL));
    }

    @Override
    public Refusal refusal(Throwable failure) {
        Refusal refusal = Dialects.refusal(expectedDialect(), failure);
        return refusal == Refusal.CREDENTIALS && recipe().provider() != null ? Refusal.UNREACHABLE : refusal;
    }

    @Override
    public boolean validate(Session session) throws SQLException {
        try {
            if (!roles().isWatching()) {
                return session.isAlive();
            }
            // Asking a known database's role is a sign of life too.
            boolean proven = session.dialect().isKnown()
                    && !session.recipe().settings().isSet(JdbcSettings.CONNECTION_TEST_QUERY);
            return session.hasProperRole() && (proven || session.isAlive());
        } catch (SQLException | RuntimeException failure) {
            throw session.scrub(failure);
        }
    }

    @Override
    public boolean isStopgap(Session session) {
        return session.stopgap;
    }

    /** Cancels first, because a server may go on with a statement whose connection has gone. */
    @Override
    public void abort(Session session) {
        stopBorrow(session);
        // An embedded database's calls end when they are cancelled, and closing may lose it.
        if (!session.needsNoIo()) {
            briefly(() -> {
                session.raw().abort(Runnable::run);
                return true;
            });
        }
    }

    private void stopBorrow(Session session) {
        Session.Borrow borrow = session.borrow;
        session.borrow = null;
        if (borrow != null) {
            briefly(() -> {
                borrow.stop();
                return true;
            });
        }
    }

    /** Runs a step that may hang on a thread of its own, and carries on without it if it does. */
    private void briefly(Callable<Boolean> step) {
        FutureTask<Boolean> task = new FutureTask<>(step);
        helpers.execute(task);
        try {
            task.get(ABORT_STEP_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException hung) {
            task.cancel(true);
        } catch (ExecutionException failed) {
            // Closing follows either way.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void destroy(Session session) throws SQLException {
        if (session.destroyed.getAndSet(true)) {
            return;
        }
        if (session.isDiscarded()) {
            stopBorrow(session);
        }
        if (session.database().storage() != Storage.LASTING && keeper.keep(session, tryRollback(session))) {
            return;
        }
        try {
            closePhysically(session.raw());
        } catch (SQLException | RuntimeException failure) {
            throw session.scrub(failure);
        }
    }

    private static boolean tryRollback(Session session) {
        try {
            session.control().rollback();
            return true;
        } catch (SQLException | RuntimeException failure) {
            return !session.isClosedByDriver() && !session.dialect().isKnown();
        }
    }

    /** Some drivers commit when they are closed, so it rolls back first, and aborts if it cannot. */
    private static void closePhysically(Connection raw) throws SQLException {
        try (raw) {
            try {
                if (!raw.isClosed() && !raw.getAutoCommit()) {
                    raw.rollback();
                }
            } catch (SQLException | RuntimeException failure) {
                raw.abort(Runnable::run);
            }
        }
    }

    private static void closeQuietly(Session kept) {
        try {
            closePhysically(kept.raw());
        } catch (SQLException | RuntimeException ignored) {
            // It was open only to keep its database, which has gone or has another connection.
        }
    }

    SqlScanner scanner(Dialect dialect, boolean backslashEscapes) {
        return scanners.computeIfAbsent(List.of(dialect, backslashEscapes), key -> dialect.scanner(backslashEscapes));
    }

    Roles roles() {
        return plan.roles;
    }

    /** Says, once, that a borrower's change to a session stays. It quotes no SQL, which may hold secrets. */
    void warnOfLastingChange() {
        if (!warned.getAndSet(true)) {
            String why = recipe().settings().get(JdbcSettings.SESSION_RESET) == SessionReset.NEVER
                    ? "sessionReset is never"
                    : "the connection cannot be replaced without losing its in-memory database";
            Warnings.warn(
                    name + ": a borrower changed its session beyond the transaction, and " + why
                            + ", so others may see the change. Prefer SET LOCAL and other forms that end with the transaction. This is logged once.");
        }
    }

    /** Closes the connections that kept in-memory databases alive. Call it after the engine has closed. */
    @Override
    public void close() {
        keeper.close().forEach(SessionFactory::closeQuietly);
        helpers.close(TimeUnit.MILLISECONDS.toNanos(ABORT_STEP_MILLIS));
    }
}
