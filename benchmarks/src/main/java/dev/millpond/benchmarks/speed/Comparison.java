package dev.millpond.benchmarks.speed;

import java.util.List;

/**
 * One row of the table: a subject against the best of its peers, or against a fixed limit if it has none.
 *
 * @param target the advantage to reach or, with no peers, the figure to stay under; 0 for a row that only informs
 */
record Comparison(String title, Workload workload, Metric metric, String subject, List<String> peers, double target) {
    private static final String MILLPOND = "Millpond";
    private static final String[] CONNECTION_POOLS = {"HikariCP", "Agroal", "BeeCP"};
    private static final String[] THREAD_POOLS = {"ThreadPoolExecutor", "ForkJoinPool", "JBoss Threads", "Jetty"};

    static List<Comparison> all() {
        Workload tiny = tasks("tiny", 1);
        Workload crowd = new Workload(WaitBenchmark.class, "platform", 1, 8);
        Workload virtualCrowd = new Workload(WaitBenchmark.class, "virtual", 1, 16);
        Workload fresh = jdbc("freshVirtualThread", 1, 8);
        return List.of(
                connectionCycle(1, 8),
                connectionCycle(2, 8),
                connectionCycle(8, 4),
                connectionCycle(32, 8),
                row("Statement cycle", jdbc("statement", 1, 8), Metric.RATE, 1.2, CONNECTION_POOLS),
                row("Request cycle 32/8", jdbc("request", 32, 8), Metric.RATE, 1.5, CONNECTION_POOLS),
                row("Reading rows", jdbc("rows", 1, 8), Metric.RATE, 1, "HikariCP"),
                row("Reading rows, unpooled", jdbc("rows", 1, 8), Metric.RATE, 0, "bare driver"),
                row("Object cycle 1/8", objects(1, 8), Metric.RATE, 2, "Stormpot"),
                row("Object cycle 2/8", objects(2, 8), Metric.RATE, 2, "Stormpot"),
                row("Object cycle 8/4", objects(8, 4), Metric.RATE, 2, "Stormpot"),
                row("Object cycle 1/8, floor", objects(1, 8), Metric.RATE, 0, "Stormpot with expiry off"),
                row("Tiny tasks, 1 submitter", tiny, Metric.RATE, 1.5, THREAD_POOLS),
                row("Tiny tasks, 1 submitter, JDK default", tiny, Metric.RATE, 3, "ThreadPoolExecutor"),
                row("Tiny tasks, 4 submitters", tasks("tiny", 4), Metric.RATE, 0.9, THREAD_POOLS),
                row("Submit to start, back to back", tasks("backToBack", 1), Metric.MEAN_TIME, 2, THREAD_POOLS),
                row("Submit to start, after idling", tasks("afterIdling", 1), Metric.MEDIAN_TIME, 0.9, THREAD_POOLS),
                row("Longest wait 64/8", crowd, Metric.LONGEST_WAIT, 20, "HikariCP"),
                row("Throughput while waiting 64/8", crowd, Metric.BORROW_RATE, 1, "HikariCP"),
                row("Longest wait, virtual 10,000/16", virtualCrowd, Metric.LONGEST_WAIT, 1 / 1.1, "fair Semaphore"),
                row("A virtual thread for each borrow", fresh, Metric.BORROW_TIME, 1.3, CONNECTION_POOLS),
                row("A virtual thread for each borrow, with its start", fresh, Metric.RATE, 0, CONNECTION_POOLS),
                row("PostgreSQL query", postgres("query"), Metric.SLOW_RATE, 1, "HikariCP"),
                row("PostgreSQL query, unpooled", postgres("query"), Metric.SLOW_RATE, 0, "held connection"),
                row("PostgreSQL, 1,000 rows", postgres("thousandRows"), Metric.SLOW_RATE, 1, "HikariCP"),
                row("PostgreSQL transaction", postgres("transaction"), Metric.SLOW_RATE, 1, "HikariCP"),
                row("PostgreSQL query and transaction", postgres("roundTrips"), Metric.ROUND_TRIPS, 1, "HikariCP"),
                growth("Scale: 1,000 resources nearly all lent", "nearlyAllLent", Metric.RATE, 100),
                growth("Scale: 1,000 pools", "manyPools", Metric.RATE, 100),
                growth("Scale: 10,000 virtual waiters", "manyWaiters", Metric.BORROW_RATE, 1000),
                row("Allocation for a borrow", jdbc("connection", 1, 8), Metric.BYTES, 64),
                row("Allocation for a task", tiny, Metric.BYTES, 32),
                new Comparison("100 idle pools", scale("idlePools"), Metric.CPU, "100", List.of(), 0.5));
    }

    private static Comparison row(String title, Workload workload, Metric metric, double target, String... peers) {
        return new Comparison(title, workload, metric, MILLPOND, List.of(peers), target);
    }

    private static Comparison connectionCycle(int threads, int size) {
        String title = "Connection cycle " + threads + "/" + size;
        return row(title, jdbc("connection", threads, size), Metric.RATE, 1.5, CONNECTION_POOLS);
    }

    private static Comparison growth(String title, String method, Metric metric, int usual) {
        return new Comparison(title, scale(method), metric, "" + 10 * usual, List.of("" + usual), 0);
    }

    private static Workload jdbc(String method, int threads, int size) {
        return new Workload(ConnectionBenchmark.class, method, threads, size);
    }

    private static Workload objects(int threads, int size) {
        return new Workload(ObjectBenchmark.class, "cycle", threads, size);
    }

    private static Workload tasks(String method, int submitters) {
        return new Workload(TaskBenchmark.class, method, submitters, 0);
    }

    private static Workload postgres(String method) {
        return new Workload(PostgresBenchmark.class, method, 1, 0);
    }

    private static Workload scale(String method) {
        return new Workload(ScaleBenchmark.class, method, 1, 0);
    }
}
