package dev.millpond.jmx;

import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.PoolSettings;
import java.util.function.Predicate;

/** Answers JMX from a keyed pool. */
final class KeyedPoolBean<K> extends PoolBean implements KeyedPoolMXBean {
    private final KeyedPool<K, ?> pool;

    KeyedPoolBean(KeyedPool<K, ?> pool) {
        super(pool);
        this.pool = pool;
    }

    @Override
    public int getKeyCount() {
        return pool.keyCount();
    }

    @Override
    public int getMaxPerKey() {
        return pool.settings().get(PoolSettings.MAX_SIZE);
    }

    @Override
    public boolean renewKey(String key) {
        return onKeys(key, pool::renew);
    }

    @Override
    public boolean evictKey(String key) {
        return onKeys(key, pool::evict);
    }

    private boolean onKeys(String text, Predicate<K> operation) {
        boolean found = false;
        for (K key : pool.keys()) {
            found |= String.valueOf(key).equals(text) && operation.test(key);
        }
        return found;
    }
}
