package dev.millpond.corba;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolBuilder;
import dev.millpond.pool.RemoteFactory;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.omg.CORBA.ORB;

/**
 * Says how to reach a CORBA object; {@link #pool()} goes on to the pool's own settings. Not thread-safe.
 *
 * <p>A borrower gets a proxy, which throws {@code BAD_INV_ORDER} once its lease has ended. To pass the reference as an
 * argument, take a {@code _duplicate()}, which is yours to release. It is sure to outlive the lease only on an ORB that
 * you supply.
 *
 * @param <T> the object's interface
 */
public final class CorbaPoolBuilder<T extends org.omg.CORBA.Object> {
    private final Class<T> type;
    private Settings settings = Settings.defaults();
    private @Nullable ORB orb;

    private CorbaPoolBuilder(Class<T> type) {
        this.type = type;
    }

    /**
     * Starts describing references to an object.
     *
     * @param type the interface that the IDL compiler made, beside its Helper class
     * @param reference an IOR, a corbaloc or a corbaname
     */
    public static <T extends org.omg.CORBA.Object> CorbaPoolBuilder<T> to(Class<T> type, String reference) {
        return new CorbaPoolBuilder<>(type)
                .set(CorbaSettings.INTERFACE, type.getName())
                .set(CorbaSettings.REFERENCE, reference);
    }

    /** Limits connecting. */
    public CorbaPoolBuilder<T> connectTimeout(Duration time) {
        return set(CorbaSettings.CONNECT_TIMEOUT, time);
    }

    /** Limits how long a call waits for its reply; zero means no limit. */
    public CorbaPoolBuilder<T> callTimeout(Duration time) {
        return set(CorbaSettings.CALL_TIMEOUT, time);
    }

    /** Gives each reference an ORB, and so a connection, of its own. By default they share one. */
    public CorbaPoolBuilder<T> orbPerEntry(boolean on) {
        return set(CorbaSettings.ORB_PER_ENTRY, on);
    }

    /** Passes properties to the ORB, which override those that the pool sets. */
    public CorbaPoolBuilder<T> orbProperties(Map<String, String> properties) {
        return set(CorbaSettings.ORB_PROPERTIES, properties);
    }

    /** Uses an ORB of your own, with its own time limits. The pool never destroys it. */
    public CorbaPoolBuilder<T> orb(ORB orb) {
        this.orb = Objects.requireNonNull(orb, "orb");
        return this;
    }

    /**
     * Returns the factory, as a keyed pool needs it.
     *
     * @throws IllegalArgumentException if the interface has no Helper class, or the settings contradict each other
     */
    public RemoteFactory<T> factory() {
        return new CorbaFactory<>(type, settings, orb);
    }

    /** Starts building a pool of what {@link #factory()} makes. */
    public PoolBuilder<T> pool() {
        return Pool.builder(factory());
    }

    private <V> CorbaPoolBuilder<T> set(Setting<V> setting, V value) {
        settings = settings.with(setting, value);
        return this;
    }
}
