package dev.millpond.jmx;

/** A keyed pool, as one bean for all its keys. Its minimum is {@code minPerKey}, and its maximum {@code maxTotal}. */
public interface KeyedPoolMXBean extends PoolMXBean {
    /** Returns how many keys are remembered. */
    int getKeyCount();

    /** Returns the most resources open at once for one key. */
    int getMaxPerKey();

    /** Replaces the resources of each key whose {@code toString} is this text, and returns whether there was one. */
    boolean renewKey(String key);

    /** Evicts each key whose {@code toString} is this text, and returns whether there was one. */
    boolean evictKey(String key);
}
