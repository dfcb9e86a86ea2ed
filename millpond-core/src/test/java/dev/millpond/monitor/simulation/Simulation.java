package dev.millpond.monitor.simulation;

import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** A virtual clock in milliseconds, the events that are due on it, and seeded chance. */
final class Simulation {
    private record Event(double time, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return time != other.time ? Double.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    final SplittableRandom random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long scheduled;
    private double now;

    Simulation(long seed) {
        random = new SplittableRandom(seed);
    }

    double now() {
        return now;
    }

    void after(double delay, Runnable action) {
        events.add(new Event(now + delay, scheduled++, action));
    }

    void runUntil(double end) {
        while (!events.isEmpty() && events.peek().time <= end) {
            Event event = events.remove();
            now = event.time;
            event.action.run();
        }
        now = end;
    }

    double exponential(double mean) {
        return mean * random.nextExponential();
    }

    /** Draws a duration whose standard deviation is {@code variation} times its mean. */
    double lognormal(double mean, double variation) {
        double variance = Math.log1p(variation * variation);
        return mean * Math.exp(Math.sqrt(variance) * random.nextGaussian() - variance / 2);
    }

    /** An event that has at most one due time: setting it again cancels the earlier one. */
    final class Alarm {
        private final Runnable action;
        private long generation;

        Alarm(Runnable action) {
            this.action = action;
        }

        void set(double delay) {
            long mine = ++generation;
            after(delay, () -> {
                if (mine == generation) {
                    action.run();
                }
            });
        }

        void cancel() {
            generation++;
        }
    }
}
