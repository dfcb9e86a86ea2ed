package dev.millpond.pool;

import dev.millpond.config.Settings;
import dev.millpond.pool.internal.Invariants;
import dev.millpond.testing.TestClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The program that {@link ExhaustionTest} runs. It prints "healed" only if the pool has. */
final class ExhaustionScenario {
    private static final int SIZE = 4;

    /** The ways to end a lease: cleanly, broken, after a reset on a helper, and after a check. */
    private static final int WAYS = 4;

    private static final AtomicInteger OPEN = new AtomicInteger();
    private static volatile int way;
    private static volatile boolean stop;
    private static Callable<Lease<Object>> acquire;

    @SuppressWarnings("unused") // It only fills the heap.
    private static volatile Object[] ballast;

    private ExhaustionScenario() {}

    private static final class Factory implements RemoteFactory<Object> {
        @Override
        public Object create() {
            Object resource = new Object();
            OPEN.incrementAndGet();
            return resource;
        }

        @Override
        public boolean validate(Object resource) {
            return true;
        }

        @Override
        public void reset(Object resource) {}

        @Override
        public boolean resetMayBlock(Object resource) {
            return way == 2;
        }

        @Override
        public void destroy(Object resource) {
            OPEN.decrementAndGet();
        }
    }

    public static void main(String[] args) throws Exception {
        List<String> scenario = List.of(System.getProperty("scenario").split(" ", -1));
        java.util.logging.LogManager.getLogManager().reset();
        Settings settings = Settings.defaults()
                .with(PoolSettings.ACQUIRE_TIMEOUT, Duration.ofSeconds(20))
                .with(PoolSettings.MAX_SIZE, SIZE);
        PoolControl pool;
        if (scenario.get(1).equals("keyed")) {
            KeyedPool<Integer, Object> keyed = KeyedPool.<Integer, Object>builder(key -> new Factory())
                    .settings(settings)
                    .maxTotal(SIZE)
                    .build();
            AtomicInteger next = new AtomicInteger();
            acquire = () -> keyed.acquire(next.incrementAndGet() % (SIZE + 2));
            pool = keyed;
        } else if (scenario.get(1).equals("workloads")) {
            overflowWhileShedding(settings);
            Pool<Object> counted = Pool.builder(new Factory())
                    .settings(settings)
                    .workloads(Workload.named("batch"))
                    .build();
            acquire = counted.workload("batch")::acquire;
            pool = counted;
        } else {
            Pool<Object> plain = Pool.builder(new Factory()).settings(settings).build();
            acquire = plain::acquire;
            pool = plain;
        }
        acquire.call().close();

        if (scenario.get(0).equals("stack")) {
            overflowEverywhere(pool);
        } else {
            fillHeapUnderLoad();
        }

        way = 0;
        List<Lease<Object>> all = new ArrayList<>();
        while (all.size() < SIZE) {
            all.add(acquire.call());
        }
        Invariants.check(pool);
        all.forEach(Lease::close);
        ((AutoCloseable) pool).close();
        System.out.println(OPEN.get() == 0 ? "healed" : OPEN + " left open");
    }

    /** Leaves other borrowers' futures for a thread with a full stack to shed, and waits until all have ended. */
    private static void overflowWhileShedding(Settings settings) throws Exception {
        TestClock clock = new TestClock();
        Pool<Object> pool = Pool.builder(new Factory())
                .settings(settings)
                .clock(clock)
                .minSize(SIZE)
                .workloads(Workload.named("batch").withMax(1).withTargetWait(Duration.ofMillis(1)))
                .build();
        LeaseSource<Object> batch = pool.workload("batch");
        Lease<Object> ended = pool.acquire();
        ended.close();
        acquire = () -> batch.tryAcquire().orElse(ended);
        Lease<Object> held = batch.acquire();
        List<Future<?>> futures = new ArrayList<>(List.of(batch.acquireAsync()));
        clock.advance(Duration.ofSeconds(1));
        for (int round = 1; round <= 10; round++) {
            while (futures.size() < 100 * round) {
                futures.add(batch.acquireAsync());
            }
            clock.jump(Duration.ofMillis(1));
            Thread deep = new Thread(null, () -> borrowWhileUnwinding(pool), "deep", 256 << 10);
            deep.start();
            deep.join();
        }
        PoolFixture.await(() -> pool.stats().waiting() == 0 && futures.stream().allMatch(Future::isDone));
        held.close();
        pool.close();
    }

    private static void borrow(int how) throws Exception {
        Lease<Object> lease = acquire.call();
        if (how == 1) {
            lease.repair(null);
        } else {
            lease.close();
        }
    }

    private static void overflowEverywhere(PoolControl pool) throws InterruptedException {
        for (int round = 0; round < 3 * WAYS; round++) {
            way = round % WAYS;
            Thread deep = new Thread(null, () -> borrowWhileUnwinding(pool), "deep", 256 << 10);
            deep.start();
            deep.join();
        }
    }

    /** Fills the stack, and borrows at each depth on the way back until it has worked a number of times. */
    @SuppressWarnings("InfiniteRecursion")
    private static int borrowWhileUnwinding(PoolControl pool) {
        int successes = 0;
        try {
            successes = borrowWhileUnwinding(pool);
        } catch (StackOverflowError full) {
            // This is the bottom.
        }
        if (successes < 30) {
            try {
                if (way == 3) {
                    pool.suspend();
                    pool.resume();
                }
                borrow(way);
                successes++;
            } catch (Throwable expected) {
                // The next frame has a little more room.
            }
        }
        return successes;
    }

    private static void fillHeapUnderLoad() throws InterruptedException {
        AtomicInteger attempts = new AtomicInteger();
        Runnable load = () -> {
            while (!stop) {
                try {
                    way = attempts.incrementAndGet() % 3;
                    borrow(way);
                } catch (Throwable expected) {
                    // The heap is full.
                }
            }
        };
        List<Thread> borrowers =
                Stream.generate(() -> new Thread(load)).limit(SIZE + 2).toList();
        borrowers.forEach(Thread::start);
        for (int round = 0; round < 3; round++) {
            for (int until = attempts.get() + 100; attempts.get() < until; ) {
                Thread.onSpinWait();
            }
            for (int size = 1 << 14, failures = 0; failures < 20; ) {
                try {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                } catch (OutOfMemoryError full) {
                    size = Math.max(1, size / 4);
                    failures++;
                }
            }
            ballast = null;
        }
        stop = true;
        for (Thread borrower : borrowers) {
            borrower.join();
        }
    }
}
