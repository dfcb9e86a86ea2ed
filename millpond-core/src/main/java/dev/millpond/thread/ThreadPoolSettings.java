package dev.millpond.thread;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.config.internal.Declarations;
import dev.millpond.monitor.Sizing;
import dev.millpond.thread.internal.VirtualDefaults;
import java.time.Duration;
import java.util.List;

/** The settings of every thread pool. Each has a {@link ThreadPoolBuilder} method of the same name. */
public final class ThreadPoolSettings {
    private static final Declarations DECLARED = new Declarations();
    private static final int ANY = Integer.MAX_VALUE;

    /** The fewest workers kept. */
    public static final Setting<Integer> MIN_THREADS =
            DECLARED.add(Setting.integer("minThreads", 1, 0, ANY, "The fewest workers kept."));

    /** The most workers that run at once. With virtual threads the default is 100,000. */
    public static final Setting<Integer> MAX_THREADS =
            DECLARED.add(Setting.integer("maxThreads", 200, 1, ANY, "The most workers that run at once."));

    /** How long a peak is remembered before the surplus workers go. */
    public static final Setting<Duration> KEEP_ALIVE = DECLARED.add(Setting.duration(
            "keepAlive", Duration.ofSeconds(60), "How long a peak is remembered before the surplus workers go."));

    /** The most tasks that may wait for a worker. */
    public static final Setting<Integer> QUEUE_CAPACITY = DECLARED.add(
            Setting.integer("queueCapacity", 100_000, 0, ANY, "The most tasks that may wait for a worker."));

    /** What becomes of a task when the pool is full. */
    public static final Setting<Overflow> OVERFLOW =
            DECLARED.add(Setting.choice("overflow", Overflow.REFUSE, "What becomes of a task when the pool is full."));

    /** How long a submitter waits for room, when overflow is wait. */
    public static final Setting<Duration> OVERFLOW_TIMEOUT = DECLARED.add(Setting.duration(
            "overflowTimeout", Duration.ofSeconds(30), "How long a submitter waits for room, when overflow is wait."));

    /** The time in the queue after which a task expires; 0 means never. */
    public static final Setting<Duration> QUEUE_TIMEOUT = DECLARED.add(Setting.durationOrZero(
            "queueTimeout", Duration.ZERO, "The time in the queue after which a task expires; 0 means never."));

    /** The running time after which a task is interrupted; 0 means never. */
    public static final Setting<Duration> RUN_TIMEOUT = DECLARED.add(Setting.durationOrZero(
            "runTimeout", Duration.ZERO, "The running time after which a task is interrupted; 0 means never."));

    /** The running time after which a task is reported with its stack; 0 means never. */
    public static final Setting<Duration> STUCK_THRESHOLD = DECLARED.add(Setting.durationOrZero(
            "stuckThreshold",
            Duration.ofSeconds(60),
            "The running time after which a task is reported with its stack; 0 means never."));

    /** The sizing policy. */
    public static final Setting<Sizing> SIZING =
            DECLARED.add(Setting.choice("sizing", Sizing.THROUGHPUT, "The sizing policy."));

    /** The most scheduled tasks that may wait or repeat. */
    public static final Setting<Integer> MAX_TIMERS = DECLARED.add(
            Setting.integer("maxTimers", 2_000_000, 0, ANY, "The most scheduled tasks that may wait or repeat."));

    /** Whether each task gets a new virtual thread. It needs JDK 21, and cannot be changed on a running pool. */
    public static final Setting<Boolean> VIRTUAL_THREADS = DECLARED.add(Setting.flag(
            "virtualThreads",
            false,
            "Whether each task gets a new virtual thread; maxThreads then defaults to " + VirtualDefaults.MAX_THREADS
                    + "."));

    /** What the names of threads begin with; by default the pool's name and a dash. */
    public static final Setting<String> THREAD_NAME_PREFIX = DECLARED.add(Setting.text(
            "threadNamePrefix", "What the names of threads begin with; by default the pool's name and a dash."));

    /** All of them, in the order of the reference page. */
    public static final List<Setting<?>> ALL = DECLARED.all();

    private ThreadPoolSettings() {}

    /**
     * Checks the rules between settings.
     *
     * @throws IllegalArgumentException naming the settings that contradict each other, or that this JDK cannot meet
     */
    public static void check(Settings settings) {
        int min = settings.get(MIN_THREADS);
        int max = settings.get(MAX_THREADS);
        boolean virtual = settings.get(VIRTUAL_THREADS);
        int jdk = Runtime.version().feature();
        if (virtual && jdk < 21) {
            throw new SettingsException(VIRTUAL_THREADS, " needs JDK 21 or later, and this is JDK ", jdk);
        }
        if (min > max && (!virtual || settings.isSet(MAX_THREADS))) {
            throw new SettingsException(MIN_THREADS, " (", min, ") must not exceed ", MAX_THREADS, " (", max, ")");
        }
    }
}
