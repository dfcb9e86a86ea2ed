package dev.millpond.jdbc.internal.fleet;

/** Max-min fair division: small wants are met in full, and the rest get equal parts. */
final class MaxMin {
    private MaxMin() {}

    /**
     * Divides a total, giving each at least its floor and otherwise no more than it wants. What cannot be split evenly goes to
     * the first ones. The parts exceed the total only if the floors do.
     */
    static int[] divide(int total, int[] floors, int[] wants) {
        int level = 0;
        for (int tooHigh = total + 1; tooHigh - level > 1; ) {
            int middle = (level + tooHigh) / 2;
            if (sum(filledTo(middle, floors, wants)) <= total) {
                level = middle;
            } else {
                tooHigh = middle;
            }
        }
        int[] parts = filledTo(level, floors, wants);
        int left = total - sum(parts);
        for (int i = 0; i < parts.length && left > 0; i++) {
            if (parts[i] == level && level < wants[i]) {
                parts[i]++;
                left--;
            }
        }
        return parts;
    }

    private static int[] filledTo(int level, int[] floors, int[] wants) {
        int[] parts = new int[floors.length];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = Math.max(floors[i], Math.min(level, wants[i]));
        }
        return parts;
    }

    static int sum(int[] parts) {
        int sum = 0;
        for (int part : parts) {
            sum += part;
        }
        return sum;
    }
}
