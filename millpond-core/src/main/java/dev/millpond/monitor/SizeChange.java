package dev.millpond.monitor;

/**
 * A pool's decision to grow or shrink.
 *
 * @param from the size before
 * @param to the size aimed at
 * @param reason why, for a person to read
 */
public record SizeChange(int from, int to, String reason) {
    @Override
    public String toString() {
        return from + " -> " + to + ": " + reason;
    }
}
