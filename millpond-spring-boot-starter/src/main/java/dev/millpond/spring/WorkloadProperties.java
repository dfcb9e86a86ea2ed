package dev.millpond.spring;

import java.time.Duration;

/**
 * The keys of one entry of {@code workloads}, for IDEs. GeneratedFilesTest writes it, as it does {@link PoolProperties}.
 *
 * @param reserve Resources that other workloads cannot take, kept ready.
 * @param max The most resources that it holds at once.
 * @param timeout How long its borrowers wait, if not the pool's time.
 * @param targetWait Its target wait, if not the pool's; 0 means that it is never shed.
 */
public record WorkloadProperties(Integer reserve, Integer max, Duration timeout, Duration targetWait) {}
