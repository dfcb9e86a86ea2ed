package dev.millpond.jmx;

/**
 * One workload as JMX shows it; see {@link dev.millpond.monitor.WorkloadStats}. A later release may add components.
 *
 * @param reserve its reserve
 * @param max the most that it may hold
 * @param inUse resources that it holds
 * @param waiting its borrowers that are waiting
 * @param borrows leases given to it
 * @param timeouts its borrows that reached their deadline
 * @param refused its borrows that were refused before their deadline
 * @param shed those of the refused that were shed in an overload
 * @param totalWaitMillis the time that its served borrowers spent waiting
 */
public record WorkloadFigures(
        int reserve,
        int max,
        int inUse,
        int waiting,
        long borrows,
        long timeouts,
        long refused,
        long shed,
        long totalWaitMillis) {}
