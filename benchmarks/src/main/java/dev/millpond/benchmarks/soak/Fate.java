package dev.millpond.benchmarks.soak;

/** How a task ended, as its submitter saw it. */
enum Fate {
    COMPLETED,
    THREW,
    CRASHED,
    CANCELLED,
    TIMED_OUT,
    REFUSED
}
