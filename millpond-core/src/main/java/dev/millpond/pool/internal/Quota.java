package dev.millpond.pool.internal;

/** A total that several engines share. The defaults are those of an engine that stands alone. Called under the lock. */
interface Quota {
    Quota NONE = new Quota() {};

    String REASON = "another key needed its place";

    default boolean hasRoom() {
        return true;
    }

    /** Tells whether the engine may take a place now. If not, one that is {@code needy} is planned again when it may. */
    default boolean permits(Engine<?> engine, boolean needy) {
        return true;
    }

    /** Tells whether the engine is worth probing for when nobody waits. */
    default boolean stillWants(Engine<?> engine) {
        return true;
    }

    default void taken(Engine<?> engine) {}

    default void freed(Engine<?> engine) {}

    /** Tells whether a resource that has just come back to this engine must make room for another's. */
    default boolean claimsReturned(Engine<?> engine) {
        return false;
    }

    default void tick(Engine<?> engine, long now) {}
}
