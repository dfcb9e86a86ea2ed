package dev.millpond.monitor.simulation;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.IntToDoubleFunction;

/** A database or a set of cores, which runs all its jobs at once at a speed that depends on their number. */
final class Server {
    private record Job(double doneAtProgress, Runnable then) {}

    private final Simulation simulation;
    private final IntToDoubleFunction speed;
    private final int cores;
    private final PriorityQueue<Job> jobs = new PriorityQueue<>(Comparator.comparingDouble(Job::doneAtProgress));
    private final Simulation.Alarm nextCompletion;

    /** The work that a job running from the start would have done. */
    private double progress;

    private double cpuMillis;
    private double updatedAt;
    private boolean frozen;

    Server(Simulation simulation, int cores, IntToDoubleFunction speed) {
        this.simulation = simulation;
        this.cores = cores;
        this.speed = speed;
        this.nextCompletion = simulation.new Alarm(this::complete);
    }

    void run(double work, Runnable then) {
        update();
        jobs.add(new Job(progress + work, then));
        schedule();
    }

    void freeze(boolean on) {
        update();
        frozen = on;
        schedule();
    }

    int running() {
        return jobs.size();
    }

    double cpuMillis() {
        update();
        return cpuMillis;
    }

    private void update() {
        double elapsed = simulation.now() - updatedAt;
        updatedAt = simulation.now();
        if (!frozen && !jobs.isEmpty()) {
            progress += elapsed * speed.applyAsDouble(jobs.size());
            cpuMillis += elapsed * Math.min(cores, jobs.size());
        }
    }

    private void schedule() {
        if (frozen || jobs.isEmpty()) {
            nextCompletion.cancel();
        } else {
            nextCompletion.set(Math.max(0, jobs.peek().doneAtProgress - progress) / speed.applyAsDouble(jobs.size()));
        }
    }

    private void complete() {
        update();
        Job job = jobs.remove();
        schedule();
        job.then.run();
    }
}
