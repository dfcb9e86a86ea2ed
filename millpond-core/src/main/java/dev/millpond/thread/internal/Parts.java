package dev.millpond.thread.internal;

import dev.millpond.monitor.MonotonicClock;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.Monitor;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.PoolThreads;

/**
 * The parts of one thread pool, through which they reach each other.
 *
 * <p>{@link Admission} puts a task in the {@link TaskQueue} and tells the {@link Crew}, which wakes a {@link Worker}
 * or has the {@link Starter} start one. The worker's {@link Runner} runs the task and enters its outcome in the
 * {@link Ledger}. None of that takes a lock while workers are awake. The monitor ticks the {@link Supervisor}, which
 * drives the {@link Sizer}, {@link Deadlines} and {@link StuckTasks}. {@link Lifecycle} ends it all.
 */
final class Parts {
    static final int CORES = Runtime.getRuntime().availableProcessors();

    final String name;
    final MonotonicClock clock;
    final PoolThreads helpers;
    final Events events;
    final PoolRuntime runtime;
    final TaskQueue queue = new TaskQueue(TaskQueue.SEGMENT_SIZE);
    final Timing timing = new Timing();
    final Ledger ledger;
    final Crew crew;
    final Starter starter;
    final Admission admission;
    final Deadlines deadlines;
    final StuckTasks stuckTasks;
    final Sizer sizer;
    final Supervisor supervisor;
    final Lifecycle lifecycle;
    final Monitor.Watch watch;

    /** Replaced whole, under the sizer's lock. */
    volatile Limits limits;

    Parts(Plan plan) {
        limits = Limits.of(plan.settings());
        name = plan.name();
        clock = plan.clock();
        runtime = new PoolRuntime(
                new PoolSpec(name, plan.settings(), clock, null, plan.listeners(), null), "dev.millpond.thread", null);
        helpers = runtime.helpers();
        events = runtime.events();
        ledger = new Ledger(name, events);
        crew = new Crew(this);
        starter = new Starter(this, plan.threadFactory());
        admission = new Admission(this);
        deadlines = new Deadlines(this);
        stuckTasks = new StuckTasks(this);
        sizer = new Sizer(this, plan.policy() == null ? null : plan.policy().get());
        supervisor = new Supervisor(this);
        lifecycle = new Lifecycle(this);
        watch = runtime.watch(events, supervisor);
    }
}
