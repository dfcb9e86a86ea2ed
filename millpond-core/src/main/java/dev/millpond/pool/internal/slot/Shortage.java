package dev.millpond.pool.internal.slot;

import org.jspecify.annotations.Nullable;

/**
 * How a pool stood when it could not lend. It is cheap to take under the lock; the message is written outside.
 *
 * @param reason why, or null if everything is simply lent
 * @param cause the last failure to create a usable resource
 * @param overdue calls that the pool has stopped waiting for
 * @param capped whether there are so many that creation is slowed
 * @param share how the borrower's workload stood, if the pool has workloads
 * @param note what there is to say of a cap from outside the pool, or empty
 */
public record Shortage(
        @Nullable String reason,
        @Nullable Throwable cause,
        int size,
        int max,
        int limit,
        int waiting,
        int overdue,
        boolean capped,
        @Nullable Share share,
        String note) {
    /**
     * How a workload stood.
     *
     * @param reserve its reserve in force
     * @param keptForOthers the unused reserves of the other workloads
     */
    public record Share(String workload, int held, Terms terms, int reserve, int waiting, int keptForOthers) {
        public boolean isAtMax() {
            return held >= terms.max();
        }
    }

    /** Tells whether it explains the lot of this workload's waiters. */
    public boolean concerns(String workload) {
        return share == null || share.workload.equals(workload);
    }
}
