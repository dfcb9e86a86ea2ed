package dev.millpond.pool.internal.slot;

import dev.millpond.pool.internal.slot.Waiter.Patience;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.junit.jupiter.api.Test;

/** Model-checks the arrivals: however offers race with the lock's holder, each that succeeds comes out once, in order. */
public class ArrivalsModelTest {
    private final Arrivals<Object> arrivals = new Arrivals<>();

    public ArrivalsModelTest() {
        arrivals.open(1);
    }

    @Operation
    public boolean offer(int id) {
        return arrivals.offer(new Waiter<>(null, Request.PLAIN, id, 1, Patience.FULL, false));
    }

    @Operation(nonParallelGroup = "lock")
    public void open(boolean forThese) {
        arrivals.open(forThese ? 1 : 2);
    }

    @Operation(nonParallelGroup = "lock")
    public boolean tryClose() {
        return arrivals.tryClose();
    }

    @Operation(nonParallelGroup = "lock")
    public Integer poll() {
        Waiter<Object> first = arrivals.first();
        if (first == null) {
            return null;
        }
        arrivals.dropFirst();
        return (int) first.since;
    }

    public static class PlainArrivals {
        private final Queue<Integer> ids = new ArrayDeque<>();
        private int openFor = 1;

        public boolean offer(int id) {
            return openFor == 1 && ids.add(id);
        }

        public void open(boolean forThese) {
            if (openFor == 0) {
                openFor = forThese ? 1 : 2;
            }
        }

        public boolean tryClose() {
            openFor = ids.isEmpty() ? 0 : openFor;
            return openFor == 0;
        }

        public Integer poll() {
            return ids.poll();
        }
    }

    @Test
    void everyInterleavingMatchesAQueueThatClosesOnlyWhenEmpty() {
        new ModelCheckingOptions()
                .sequentialSpecification(PlainArrivals.class)
                .checkObstructionFreedom(true)
                .threads(2)
                .actorsPerThread(3)
                .actorsBefore(0)
                .actorsAfter(3)
                .iterations(25)
                .invocationsPerIteration(60)
                .check(getClass());
    }
}
