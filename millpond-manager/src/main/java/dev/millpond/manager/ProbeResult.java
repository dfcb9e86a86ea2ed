package dev.millpond.manager;

import java.time.Duration;
import java.util.Optional;

/**
 * What came of opening and validating one resource.
 *
 * @param pool the pool's name
 * @param took how long it took, or how long it was waited for
 * @param fault why it failed, with the pool's secrets masked; empty if it worked
 */
public record ProbeResult(String pool, Duration took, Optional<String> fault) {}
