package dev.millpond.pool.internal.slot;

import dev.millpond.pool.PoolItem;
import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.ResourceFactory;

/**
 * Which optional methods do anything for a resource, so that the pool skips the work around the others.
 *
 * @param screens whether user code runs just before each lending
 */
public record Capabilities(boolean validates, boolean resets, boolean repairs, boolean screens, boolean hasHandles) {
    /** A factory that overrides everything only to pass it on, and so must say what really happens. */
    public interface Wrapper<T> {
        Capabilities capabilitiesOf(T resource);
    }

    static Capabilities ofFactory(Object factory) {
        return new Capabilities(
                overrides(factory, "validate", Object.class),
                overrides(factory, "reset", Object.class),
                overrides(factory, "repair", Object.class),
                overrides(factory, "onLend", Object.class)
                        || (factory instanceof RemoteFactory && overrides(factory, "isLendable", Object.class)),
                factory instanceof RemoteFactory);
    }

    public static Capabilities ofItem(Object item) {
        return new Capabilities(
                overrides(item, "isHealthy"),
                overrides(item, "reset"),
                overrides(item, "repair"),
                overrides(item, "onLend"),
                false);
    }

    static boolean overrides(Object user, String method, Class<?>... parameters) {
        try {
            Class<?> author = user.getClass().getMethod(method, parameters).getDeclaringClass();
            return author != ResourceFactory.class && author != RemoteFactory.class && author != PoolItem.class;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
        }
    }
}
