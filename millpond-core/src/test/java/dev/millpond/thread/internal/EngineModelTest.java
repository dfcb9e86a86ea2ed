package dev.millpond.thread.internal;

import dev.millpond.monitor.Sizing;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.thread.ThreadPoolSettings;
import dev.millpond.thread.internal.Worker.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Model-checks the races of a pool two steps at a time. Its workers have no threads, and the test takes their steps
 * for them, so that every interleaving lies within the race.
 */
@Tag("one-jdk")
public class EngineModelTest {
    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 150);

    /** Two steps that run at once, and what must hold after both. */
    private record Race(Runnable one, Runnable other, BooleanSupplier outcome) {}

    /** Lincheck makes one for each interleaving. */
    public static class Model {
        private static int maxThreads;
        private static Function<WorkerPool, Race> setUp;

        private final Race race = setUp.apply(Unwatched.withoutThreads(Unwatched.upTo(maxThreads), () -> 0));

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
            return new Race(() -> pool.engine.rest(worker), () -> submit(pool), () -> worker.status == Status.AWAKE);
        });
    }

    @Test
    void aTaskLeftToASearcherThatFoundAnotherIsPassedOn() {
        check(2, pool -> {
            Worker searcher = busyWorker(pool);
            Worker spare = Unwatched.addWorker(pool);
            require(pool.signals.trySearch(searcher));
            return new Race(
                    pool.loopOf(searcher)::passSearchOn, () -> submit(pool), () -> spare.status == Status.AWAKE);
        });
    }

    @Test
    void aWorkerIsWokenOrRetiredButNeverBoth() {
        check(2, pool -> {
            Worker one = Unwatched.addWorker(pool);
            Worker other = Unwatched.addWorker(pool);
            return new Race(
                    () -> pool.resize(0, 1),
                    () -> submit(pool),
                    () -> one.status == Status.LEAVING
                            && !one.searching
                            && other.status == Status.AWAKE
                            && other.searching);
        });
    }

    @Test
    void aTaskThatRacesAResizeGetsTheWorkerThatItAllows() {
        int all = PoolRuntime.CORES + 1;
        check(all, pool -> {
            // This policy starts with a limit of one worker for each core.
            pool.reconfigure(pool.settings().with(ThreadPoolSettings.SIZING, Sizing.THROUGHPUT));
            for (int i = 1; i < all; i++) {
                busyWorker(pool);
            }
            Worker spare = Unwatched.addWorker(pool);
            return new Race(() -> pool.resize(all, all), () -> submit(pool), () -> spare.status == Status.AWAKE);
        });
    }

    @Test
    void aWorkerThatRestsDuringAShutdownLeaves() {
        check(1, pool -> {
            Worker worker = busyWorker(pool);
            return new Race(() -> pool.engine.rest(worker), pool::shutdown, () -> worker.status == Status.LEAVING);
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

    private static Worker busyWorker(WorkerPool pool) {
        Worker worker = Unwatched.addWorker(pool);
        submit(pool);
        require(pool.queue.poll() != null);
        pool.signals.endSearch(worker);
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
