package dev.millpond.pool.internal;

import dev.millpond.pool.PoolItem;
import dev.millpond.pool.ResourceFactory;
import dev.millpond.pool.internal.slot.Capabilities;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Pools items that look after themselves. */
public final class ItemFactory<T extends PoolItem> implements ResourceFactory<T>, Capabilities.Wrapper<T> {
    private final Supplier<T> constructor;
    private final Map<String, String> settings;

    /** Opens what the constructor makes with these settings. */
    public ItemFactory(Supplier<T> constructor, Map<String, String> settings) {
        this.constructor = Objects.requireNonNull(constructor, "constructor");
        this.settings = Map.copyOf(settings);
    }

    @Override
    public T create() throws Exception {
        T item = constructor.get();
        try {
            item.open(settings);
            return item;
        } catch (Throwable failure) {
            // A half-opened item may already hold a socket or a file.
            try (AutoCloseable closing = item::close) {
                throw failure;
            }
        }
    }

    @Override
    public Capabilities capabilitiesOf(T item) {
        return Capabilities.ofItem(item);
    }

    @Override
    public boolean validate(T item) throws Exception {
        return item.isHealthy();
    }

    @Override
    public void onLend(T item) throws Exception {
        item.onLend();
    }

    @Override
    public void reset(T item) throws Exception {
        item.reset();
    }

    @Override
    public boolean repair(T item) throws Exception {
        return item.repair();
    }

    @Override
    public void destroy(T item) throws Exception {
        item.close();
    }
}
