package dev.millpond.benchmarks.speed;

/** What one fork runs. */
record Cell(Workload workload, String subject, Build build) {
    String describe() {
        return "%s, %d threads, %s (%s)".formatted(workload.method(), workload.threads(), subject, build.name());
    }

    /** Names the fork in the file of readings. */
    String columns() {
        return String.join(
                "\t", workload.method(), "" + workload.threads(), "" + workload.size(), subject, build.name());
    }
}
