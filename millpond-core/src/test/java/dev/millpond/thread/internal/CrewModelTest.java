package dev.millpond.thread.internal;

import dev.millpond.thread.internal.Worker.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Test;

/**
 * Model-checks the races of a pool two steps at a time. Its workers have no threads, and the test takes their steps
 * for them, so that every interleaving lies within the race.
 */
public class CrewModelTest {
    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 150);

    /** Two steps that run at once, and what must hold after both. */
    private record Race(Runnable one, Runnable other, BooleanSupplier outcome) {}

    /** Lincheck makes one for each interleaving. */
    public static class Model {
        private static int maxThreads;
        private static Function<WorkerPool, Race> setUp;

        // A worker belongs to the thread that made it, which must not be Lincheck's: shutdownNow interrupts it.
        private final Race race = CompletableFuture.supplyAsync(
                        () -> setUp.apply(new WorkerPool(Unwatched.plan(Unwatched.upTo(maxThreads), () -> 0))),
                        job -> new Thread(job).start())
                .join();

        @Operation(runOnce = true)
        public void one() {
            race.one.run();
        }

        @Operation(runOnce = true)
        public void other() {
            race.other.run();
        }

        @Validate
        public void outcome() {
            require(race.outcome.getAsBoolean());
        }
    }

    @Test
    void aTaskIsFoundByAWorkerThatIsGoingToRest() {
        check(1, pool -> {
            Worker worker = busyWorker(pool);
            return new Race(
                    () -> pool.parts.crew.rest(worker), () -> submit(pool), () -> worker.status == Status.AWAKE);
        });
    }

    @Test
    void aTaskLeftToASearcherThatFoundAnotherIsPassedOn() {
        check(2, pool -> {
            Worker searcher = busyWorker(pool);
            Worker spare = idleWorker(pool);
            require(pool.parts.crew.startSearching(searcher));
            return new Race(
                    () -> pool.parts.crew.stopSearching(searcher),
                    () -> submit(pool),
                    () -> spare.status == Status.AWAKE);
        });
    }

    @Test
    void aWorkerIsWokenOrRetiredButNeverBoth() {
        check(1, pool -> {
            Worker worker = idleWorker(pool);
            // Pauses hiring, which would start a thread outside the model.
            pool.parts.crew.notStarted(0);
            return new Race(
                    () -> pool.parts.crew.shrinkTo(0, "idle"),
                    () -> submit(pool),
                    () -> worker.status == (worker.searching ? Status.AWAKE : Status.GONE));
        });
    }

    @Test
    void aTaskThatRacesAResizeGetsTheWorkerThatItAllows() {
        check(2, pool -> {
            busyWorker(pool);
            Worker spare = idleWorker(pool);
            pool.parts.crew.limit(1);
            return new Race(() -> pool.resize(0, 2), () -> submit(pool), () -> spare.status == Status.AWAKE);
        });
    }

    @Test
    void aWorkerThatRestsDuringAShutdownLeaves() {
        check(1, pool -> {
            Worker worker = busyWorker(pool);
            return new Race(() -> pool.parts.crew.rest(worker), pool::shutdown, () -> worker.status == Status.GONE);
        });
    }

    @Test
    void aPoolRefusesTasksExactlyWhenItSaysThatItIsShutDown() {
        check(1, pool -> {
            busyWorker(pool);
            AtomicBoolean consistent = new AtomicBoolean();
            return new Race(
                    pool::shutdown,
                    () -> {
                        boolean before = pool.isShutdown();
                        consistent.set(accepts(pool) ? !before : pool.isShutdown());
                    },
                    consistent::get);
        });
    }

    @Test
    void aTaskThatRacesShutdownNowIsRefusedOrHandedBack() {
        check(1, pool -> {
            busyWorker(pool);
            AtomicBoolean accepted = new AtomicBoolean();
            List<Runnable> unstarted = new ArrayList<>();
            return new Race(
                    () -> unstarted.addAll(pool.shutdownNow()),
                    () -> accepted.set(accepts(pool)),
                    () -> unstarted.size() == (accepted.get() ? 1 : 0));
        });
    }

    private static void check(int maxThreads, Function<WorkerPool, Race> setUp) {
        Model.maxThreads = maxThreads;
        Model.setUp = setUp;
        new ModelCheckingOptions()
                .threads(2)
                .actorsPerThread(1)
                .actorsBefore(0)
                .actorsAfter(0)
                .iterations(1)
                .invocationsPerIteration(INTERLEAVINGS)
                .minimizeFailedScenario(false)
                .check(Model.class);
    }

    private static Worker idleWorker(WorkerPool pool) {
        Worker worker = new Worker(pool.parts);
        pool.parts.crew.reserve(1);
        require(pool.parts.crew.enlist(worker));
        return worker;
    }

    private static Worker busyWorker(WorkerPool pool) {
        Worker worker = idleWorker(pool);
        submit(pool);
        require(pool.parts.queue.poll() != null);
        pool.parts.crew.stopSearching(worker);
        return worker;
    }

    private static void submit(WorkerPool pool) {
        pool.execute(() -> {});
    }

    private static boolean accepts(WorkerPool pool) {
        try {
            submit(pool);
            return true;
        } catch (RejectedExecutionException refused) {
            return false;
        }
    }

    /** An assertion library would be model-checked along with the pool. */
    private static void require(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }
}
