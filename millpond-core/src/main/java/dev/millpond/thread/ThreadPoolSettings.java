package dev.millpond.thread;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.monitor.Sizing;
import java.time.Duration;
import java.util.List;

/** The settings of every thread pool. Each has a {@link ThreadPoolBuilder} method of the same name. */
public final class ThreadPoolSettings {
    private static final int ANY = Integer.MAX_VALUE;

    /** The fewest workers kept. */
    public static final Setting<Integer> MIN_THREADS =
            Setting.integer("minThreads", 1, 0, ANY, "The fewest workers kept.");

    /** The most workers that run at once. */
    public static final Setting<Integer> MAX_THREADS =
            Setting.integer("maxThreads", 200, 1, ANY, "The most workers that run at once.");

    /** How long a peak is remembered before the surplus workers go. */
    public static final Setting<Duration> KEEP_ALIVE = Setting.duration(
            "keepAlive", Duration.ofSeconds(60), "How long a peak is remembered before the surplus workers go.");

    /** The most tasks that may wait for a worker. */
    public static final Setting<Integer> QUEUE_CAPACITY =
            Setting.integer("queueCapacity", 100_000, 0, ANY, "The most tasks that may wait for a worker.");

    /** What becomes of a task when the pool is full. */
    public static final Setting<Overflow> OVERFLOW =
            Setting.choice("overflow", Overflow.REFUSE, "What becomes of a task when the pool is full.");

    /** How long a submitter waits for room, when overflow is wait. */
    public static final Setting<Duration> OVERFLOW_TIMEOUT = Setting.duration(
            "overflowTimeout", Duration.ofSeconds(30), "How long a submitter waits for room, when overflow is wait.");

    /** The time in the queue after which a task expires; 0 means never. */
    public static final Setting<Duration> QUEUE_TIMEOUT = Setting.durationOrZero(
            "queueTimeout", Duration.ZERO, "The time in the queue after which a task expires; 0 means never.");

    /** The running time after which a task is interrupted; 0 means never. */
    public static final Setting<Duration> RUN_TIMEOUT = Setting.durationOrZero(
            "runTimeout", Duration.ZERO, "The running time after which a task is interrupted; 0 means never.");

    /** The running time after which a task is reported with its stack; 0 means never. */
    public static final Setting<Duration> STUCK_THRESHOLD = Setting.durationOrZero(
            "stuckThreshold",
            Duration.ofSeconds(60),
            "The running time after which a task is reported with its stack; 0 means never.");

    /** The sizing policy. */
    public static final Setting<Sizing> SIZING = Setting.choice("sizing", Sizing.THROUGHPUT, "The sizing policy.");

    /** All of them, in the order of the reference page. */
    public static final List<Setting<?>> ALL = List.of(
            MIN_THREADS,
            MAX_THREADS,
            KEEP_ALIVE,
            QUEUE_CAPACITY,
            OVERFLOW,
            OVERFLOW_TIMEOUT,
            QUEUE_TIMEOUT,
            RUN_TIMEOUT,
            STUCK_THRESHOLD,
            SIZING);

    private ThreadPoolSettings() {}

    /**
     * Checks the rules between settings.
     *
     * @throws IllegalArgumentException naming the settings that contradict each other
     */
    public static void check(Settings settings) {
        int min = settings.get(MIN_THREADS);
        int max = settings.get(MAX_THREADS);
        if (min > max) {
            throw new IllegalArgumentException(
                    MIN_THREADS + " (" + min + ") must not exceed " + MAX_THREADS + " (" + max + ")");
        }
    }
}
