package dev.millpond.cli.shell;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns Ctrl-C and SIGTERM into a request to stop, and holds the process's exit back until this is closed, so that a
 * command can finish its output. The exit code is then the signal's.
 */
public final class Interruption implements AutoCloseable {
    private static final int GRACE_SECONDS = 15;

    private final CountDownLatch requested = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final List<Runnable> actions = new CopyOnWriteArrayList<>();

    private Interruption() {}

    /** Starts listening for signals. */
    public static Interruption watch() {
        Interruption interruption = new Interruption();
        Runtime.getRuntime().addShutdownHook(new Thread(interruption::holdExit, "interruption"));
        return interruption;
    }

    /** Tells whether the user has asked to stop. */
    public boolean isRequested() {
        return requested.getCount() == 0;
    }

    /** Waits for a time, and returns false at once if the user asks to stop. */
    public boolean pause(Duration time) throws InterruptedException {
        return !requested.await(time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Adds an action that frees a blocked command. It may block, and may run many times. */
    public void onRequest(Runnable action) {
        actions.add(action);
    }

    private void holdExit() {
        requested.countDown();
        try {
            // Repeated, because a query may begin just after the running ones were cancelled.
            for (int second = 0; second < GRACE_SECONDS && finished.getCount() > 0; second++) {
                actions.forEach(action -> new Thread(action, "interruption-action").start());
                finished.await(1, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        finished.countDown();
    }
}
