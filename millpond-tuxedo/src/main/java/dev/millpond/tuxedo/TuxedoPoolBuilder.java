package dev.millpond.tuxedo;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolBuilder;
import dev.millpond.pool.RemoteFactory;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Says how to log on to Tuxedo; {@link #pool()} goes on to the pool's own settings. It needs your own copy of Oracle's
 * {@code jolt.jar}. Not thread-safe.
 */
public final class TuxedoPoolBuilder {
    private Settings settings = Settings.defaults();
    private ClassLoader loader = Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), TuxedoPoolBuilder.class.getClassLoader());

    private TuxedoPoolBuilder() {}

    /** Starts describing sessions with one or more Jolt listeners, each given as {@code //host:port}. */
    public static TuxedoPoolBuilder to(String... addresses) {
        return new TuxedoPoolBuilder().set(TuxedoSettings.ADDRESSES, List.of(addresses));
    }

    /** Names the user who logs on. */
    public TuxedoPoolBuilder username(String name) {
        return set(TuxedoSettings.USERNAME, name);
    }

    /** Gives the user's role, which Tuxedo calls the client name. */
    public TuxedoPoolBuilder role(String role) {
        return set(TuxedoSettings.ROLE, role);
    }

    /** Gives the user's password. */
    public TuxedoPoolBuilder password(String password) {
        return set(TuxedoSettings.PASSWORD, password);
    }

    /** Gives the application's password. */
    public TuxedoPoolBuilder applicationPassword(String password) {
        return set(TuxedoSettings.APPLICATION_PASSWORD, password);
    }

    /** Limits sending a request; rounded up to seconds. */
    public TuxedoPoolBuilder sendTimeout(Duration time) {
        return set(TuxedoSettings.SEND_TIMEOUT, time);
    }

    /** Limits how long a call waits for its reply; rounded up to seconds. */
    public TuxedoPoolBuilder receiveTimeout(Duration time) {
        return set(TuxedoSettings.RECEIVE_TIMEOUT, time);
    }

    /** Names a harmless service, which is called with no fields to check an idle session. */
    public TuxedoPoolBuilder pingService(String service) {
        return set(TuxedoSettings.PING_SERVICE, service);
    }

    /** Says where Jolt's classes are. The default is the calling thread's context class loader. */
    public TuxedoPoolBuilder classLoader(ClassLoader loader) {
        this.loader = Objects.requireNonNull(loader, "classLoader");
        return this;
    }

    /**
     * Returns the factory, as a keyed pool needs it.
     *
     * @throws IllegalArgumentException if Jolt is missing
     */
    public RemoteFactory<TuxedoSession> factory() {
        return new TuxedoFactory(settings, loader);
    }

    /** Starts building a pool of what {@link #factory()} makes. */
    public PoolBuilder<TuxedoSession> pool() {
        return Pool.builder(factory());
    }

    private <V> TuxedoPoolBuilder set(Setting<V> setting, V value) {
        settings = settings.with(setting, value);
        return this;
    }
}
