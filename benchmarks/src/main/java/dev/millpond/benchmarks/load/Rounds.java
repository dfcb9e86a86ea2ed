package dev.millpond.benchmarks.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A schedule in which every trial gets one turn in each round, so that all are warmed up and measured alike. */
public record Rounds(int warmUps, int measured, Duration turn, int clients) {
    /** Runs the trials of a group back to back. */
    public void run(List<List<Trial>> groups) throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try {
            for (int round = -warmUps; round < measured; round++) {
                System.err.println(round < 0 ? "Warming up" : "Round " + (round + 1) + " of " + measured);
                for (List<Trial> group : groups) {
                    for (Trial trial : inOrderOf(round, group)) {
                        trial.takeTurn(threads, clients, turn, round >= 0);
                    }
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }

    /** Returns the order of turns in a round. Another goes first in each, so that drift favours none. */
    public static <T> List<T> inOrderOf(int round, List<T> subjects) {
        List<T> order = new ArrayList<>(subjects);
        Collections.rotate(order, -round);
        return order;
    }
}
