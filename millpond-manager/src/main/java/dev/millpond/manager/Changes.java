package dev.millpond.manager;

import java.util.List;

/**
 * What a reload did, as names of pools.
 *
 * @param added those that it started
 * @param changed those whose settings it changed
 * @param removed those that it took away
 */
public record Changes(List<String> added, List<String> changed, List<String> removed) {
    /** Copies the lists. */
    public Changes {
        added = List.copyOf(added);
        changed = List.copyOf(changed);
        removed = List.copyOf(removed);
    }
}
