package dev.millpond.monitor.simulation;

import dev.millpond.monitor.LoadSample;
import dev.millpond.monitor.SizingDecision;
import dev.millpond.monitor.SizingPolicy;
import dev.millpond.monitor.internal.Watched;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Samples a policy and carries out its decisions as the real pools do. */
final class SimulatedPool {
    private static final double MEMORY = 10_000;
    private static final int MOST_IN_FLIGHT = 16;
    private static final double STALLED = 100;

    /** One borrow, from its request to its return. */
    final class Lease {
        private final double askedAt = simulation.now();
        private final Consumer<Lease> use;
        private final Runnable timedOut;
        private double lentAt;

        private Lease(Consumer<Lease> use, Runnable timedOut) {
            this.use = use;
            this.timedOut = timedOut;
        }

        void close() {
            lent.remove(this);
            completions++;
            dispatch();
        }
    }

    private final Simulation simulation;
    private final Model model;
    private final Server server;
    private final SizingPolicy policy;
    private final Outcome outcome;
    private final Simulation.Alarm nextTick;
    private final ArrayDeque<Lease> queue = new ArrayDeque<>();

    /** Oldest first. */
    private final Set<Lease> lent = new LinkedHashSet<>();

    private int size;
    private int creating;
    private int target;
    private int limit;
    private int peakBusy;
    private boolean waited;
    private boolean urgent;
    private long completions;
    private double usualCreation;

    SimulatedPool(Simulation simulation, Model model, Server server, SizingPolicy policy, Outcome outcome) {
        this.simulation = simulation;
        this.model = model;
        this.server = server;
        this.policy = policy;
        this.outcome = outcome;
        this.limit = model.max();
        this.nextTick = simulation.new Alarm(this::tick);
        resize(model.initial());
        tick();
    }

    int size() {
        return size;
    }

    void borrow(Consumer<Lease> use, Runnable timedOut) {
        Lease lease = new Lease(use, timedOut);
        if (queue.isEmpty() && hasIdle()) {
            lend(lease);
            return;
        }
        queue.add(lease);
        waited = true;
        if (model.timeout() > 0) {
            simulation.after(model.timeout(), () -> expire(lease));
        }
        if (!urgent) {
            urgent = true;
            nextTick.set(0);
        }
        create();
    }

    /** All wait equally long, so one that is still waiting at its deadline is the first. */
    private void expire(Lease lease) {
        if (queue.peek() == lease) {
            queue.remove();
            outcome.noteWait(model.timeout());
            outcome.noteTimeout();
            lease.timedOut.run();
        }
    }

    private boolean hasIdle() {
        return lent.size() < Math.min(size, limit);
    }

    private void lend(Lease lease) {
        lease.lentAt = simulation.now();
        lent.add(lease);
        peakBusy = Math.max(peakBusy, lent.size());
        outcome.noteWait(lease.lentAt - lease.askedAt);
        lease.use.accept(lease);
    }

    private void dispatch() {
        while (!queue.isEmpty() && hasIdle()) {
            lend(queue.remove());
        }
    }

    private void create() {
        int wanted = Math.min(limit, Math.max(target, queue.isEmpty() ? 0 : size + 1));
        while (size + creating < wanted && creating < MOST_IN_FLIGHT) {
            creating++;
            double took = simulation.lognormal(model.creation(), 0.2);
            simulation.after(took, () -> created(took));
        }
    }

    private void created(double took) {
        creating--;
        usualCreation = usualCreation == 0 ? took : (3 * usualCreation + took) / 4;
        outcome.noteCreation();
        resize(size + 1);
        dispatch();
        create();
    }

    private void resize(int to) {
        size = to;
        outcome.noteSize(to);
    }

    private void tick() {
        SizingDecision decision = policy.decide(sample());
        waited = false;
        peakBusy = lent.size();
        limit = Math.min(model.max(), Math.max(model.min(), decision.limit()));
        target = Math.min(model.max(), Math.max(model.min(), decision.target()));
        if (target < size) {
            resize(Math.max(target, lent.size()));
        }
        dispatch();
        create();
        urgent = !queue.isEmpty() || limit < size;
        double period = (urgent ? Watched.URGENT_TICK : Watched.USUAL_TICK) / 1e6;
        nextTick.set(period * simulation.random.nextDouble(0.9, 1.1));
    }

    private LoadSample sample() {
        boolean threads = model.cores() > 0;
        return new LoadSample(
                nanos(simulation.now()),
                model.min(),
                model.max(),
                size,
                creating,
                lent.size(),
                peakBusy,
                queue.size(),
                waited || !queue.isEmpty(),
                queue.isEmpty() ? 0 : nanos(simulation.now() - queue.peek().askedAt),
                completions,
                nanos(usualCreation),
                nanos(model.timeout()),
                nanos(MEMORY),
                threads ? nanos(server.cpuMillis()) : -1,
                Model.CORES,
                threads ? stalled() : 0,
                threads ? server.running() : 0);
    }

    private int stalled() {
        return (int) lent.stream()
                .takeWhile(lease -> simulation.now() - lease.lentAt >= STALLED)
                .count();
    }

    private static long nanos(double millis) {
        return (long) (millis * 1e6);
    }
}
