package dev.millpond.pool.internal.state;

/** How many resources a partition wants. */
final class Growth {
    /** How long a borrower that would not wait counts as demand. */
    private static final long MISS_MEMORY = Limits.SECOND;

    /** What the sizing policy last asked for. */
    private int target;

    /** The most in use within {@code idleTimeout}; {@code minIdle} is kept above it, so that spares do not churn. */
    private int rememberedBusy;

    private long rememberedAt;

    /** Whether a borrower has left with nothing since the last creation. */
    private boolean missed;

    private long missedAt;

    /** The sum of the reserves that are kept ready. */
    private int reserved;

    void keepReady(int reserves) {
        reserved = reserves;
    }

    /** Returns the fewest resources to keep. */
    int floor(Limits limits) {
        long withSpares = limits.minIdle() == 0 ? 0 : (long) rememberedBusy + limits.minIdle();
        long withReserves = (long) reserved + Math.min(1, limits.min()); // One more, for the other workloads.
        return (int) Math.min(limits.max(), Math.max(limits.min(), Math.max(withSpares, withReserves)));
    }

    /** Returns the size not to grow past, when {@code limit} may be lent at once. */
    int ceiling(int limit, Limits limits) {
        return Math.max(limit, floor(limits));
    }

    int target(Limits limits) {
        return Math.min(limits.max(), Math.max(target, floor(limits)));
    }

    void aimAt(int size) {
        target = size;
    }

    /**
     * Returns the size to reach, counting creations in flight.
     *
     * @param replacements resources to create beyond what the policy asks for
     * @param oneMore whether a waiter, or a probe of the server, needs a creation
     */
    int wanted(int size, int replacements, boolean oneMore, int limit, Limits limits) {
        int extra = Math.max(replacements, oneMore || missed ? 1 : 0);
        return Math.min(Math.max(target(limits), size + extra), ceiling(limit, limits));
    }

    boolean hasMissed() {
        return missed;
    }

    void noteMiss(long now) {
        missed = true;
        missedAt = now;
    }

    void clearMiss() {
        missed = false;
    }

    void tick(int peakBusy, long now, Limits limits) {
        missed &= now - missedAt < MISS_MEMORY;
        if (peakBusy >= rememberedBusy || now - rememberedAt >= limits.idleTimeout()) {
            rememberedBusy = peakBusy;
            rememberedAt = now;
        }
    }
}
