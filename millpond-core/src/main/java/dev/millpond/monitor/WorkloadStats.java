package dev.millpond.monitor;

import java.time.Duration;

/**
 * A snapshot of one workload of a resource pool. Counts of events run from when the workload was added. A later release may
 * add components, so read it by its accessors.
 *
 * @param name the workload's name
 * @param reserve its reserve, as configured
 * @param max the most that it may hold: its own maximum, or the pool's if that is lower
 * @param inUse resources that it holds
 * @param waiting its borrowers that are waiting
 * @param borrows leases given to it
 * @param timeouts its borrows that reached their deadline
 * @param refused its borrows that were refused before their deadline
 * @param shed those of the refused that were shed in an overload
 * @param totalWait the time that its served borrowers spent waiting
 */
public record WorkloadStats(
        String name,
        int reserve,
        int max,
        int inUse,
        int waiting,
        long borrows,
        long timeouts,
        long refused,
        long shed,
        Duration totalWait) {}
