package dev.millpond.pool;

import org.jspecify.annotations.Nullable;

/**
 * Work done with a borrowed resource.
 *
 * @param <T> the resource
 * @param <R> the result
 * @param <E> what the work may throw
 */
@FunctionalInterface
public interface ResourceFunction<T, R extends @Nullable Object, E extends Exception> {
    /** Does the work. The resource must not be kept. */
    R apply(T resource) throws E;
}
