package dev.millpond.pool.internal;

import dev.millpond.config.Settings;
import dev.millpond.monitor.PoolStats;
import dev.millpond.monitor.internal.Chain;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.monitor.internal.PoolThreads;
import dev.millpond.pool.Lease;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.Workload;
import dev.millpond.pool.internal.slot.Gate;
import dev.millpond.pool.internal.state.Limits;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Model-checks the hand-over of a pool's only resource to an asynchronous borrower, against each step that can race with it.
 * The pool has no monitor and starts no helper: each racing thread runs the helpers' jobs after its own step.
 */
@Tag("one-jdk")
public class HandOverModelTest {
    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 150);

    private static final List<String> GUARDED = List.of(
            ".Chain",
            "$Link",
            ".Pace",
            ".Growth",
            ".Sizer",
            ".Supply",
            ".CreationBackoff",
            ".CallQueue",
            ".FactoryCalls",
            ".Shedding",
            ".Limits");

    /** The step that races with the holder's return, and what must hold after both. */
    private record Race(Runnable step, BooleanSupplier outcome) {}

    /** Lincheck makes one for each interleaving. */
    public static final class Model {
        private static Function<Model, Race> setUp;

        private final AtomicLong time = new AtomicLong();
        private final AtomicInteger uses = new AtomicInteger();
        private final Engine<Object> engine;
        private final PartitionEntries<Object> entries;
        private final LeasingPool<Object> pool;
        private final Chain<?> jobs;
        private final Lease<Object> held;
        private final Race race;

        public Model() throws Exception {
            Settings settings = Settings.defaults().with(PoolSettings.MAX_SIZE, 1);
            engine = new Engine<>(new PoolSpec("model", settings, time::get, null, List.of(), null), false, false);
            field("called").set(engine.runtime.helpers(), true);
            jobs = (Chain<?>) field("jobs").get(engine.runtime.helpers());
            Lender<Object> lender = new Lender<>(engine, null, engine.runtime.events(), Object::new, () -> {});
            entries = lender.entries();
            entries.partition.watch.cancel();
            entries.start();
            help();
            pool = new LeasingPool<>(lender);
            held = pool.acquire();
            race = setUp.apply(this);
        }

        private static Field field(String name) throws NoSuchFieldException {
            Field field = PoolThreads.class.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        }

        private void help() {
            while (true) {
                Runnable job;
                synchronized (engine.runtime.helpers()) {
                    job = (Runnable) jobs.poll();
                }
                if (job == null) {
                    return;
                }
                job.run();
            }
        }

        @Operation(runOnce = true)
        public void giveBack() {
            held.close();
            help();
        }

        @Operation(runOnce = true)
        public void step() {
            race.step.run();
            help();
        }

        @Validate
        public void outcome() {
            if (!race.outcome.getAsBoolean()) {
                throw new AssertionError(); // An assertion library would be model-checked along with the pool.
            }
        }

        private boolean lends(int count) {
            PoolStats stats = pool.stats();
            return stats.inUse() == count && stats.waiting() == 0;
        }

        /** The resource is lent exactly if the future has it. */
        private BooleanSupplier agreesWith(CompletableFuture<?> borrow) {
            return () -> borrow.isDone() && lends(borrow.isCompletedExceptionally() ? 0 : 1);
        }

        private void use(Lease<Object> lease) {
            try (lease) {
                lease.get();
                uses.incrementAndGet();
            }
        }
    }

    @Test
    void aBorrowerThatIsJoiningIsServed() {
        check(model -> {
            AtomicReference<CompletableFuture<?>> borrow = new AtomicReference<>();
            return new Race(
                    () -> borrow.set(model.pool.acquireAsync()),
                    () -> borrow.get().isDone() && model.lends(1));
        });
    }

    @Test
    void aCancelledBorrowerGetsTheLeaseOrLeavesIt() {
        check(model -> {
            var borrow = model.pool.acquireAsync();
            return new Race(() -> borrow.cancel(true), model.agreesWith(borrow));
        });
    }

    @Test
    void soDoesOneWhoseLeasePassesThroughAnExecutor() {
        check(model -> {
            var borrow = model.pool.acquireAsync(Duration.ofSeconds(1), Runnable::run);
            return new Race(() -> borrow.cancel(true), model.agreesWith(borrow));
        });
    }

    @Test
    void soDoesOneThatTimesOut() {
        check(model -> {
            var borrow = model.pool.acquireAsync(Duration.ofMillis(5));
            model.time.set(5_000_000);
            // A tick after a second pause keeps the deadlines, and skips the upkeep.
            return new Race(
                    () -> model.engine.enter(
                            (state, now) -> state.touch(model.entries.partition).tick(0, true, now)),
                    model.agreesWith(borrow));
        });
    }

    @Test
    void soDoesOneWhosePoolCloses() {
        check(model -> {
            var borrow = model.pool.acquireAsync();
            return new Race(
                    () -> model.engine.enter((state, now) -> state.setMode(Gate.CLOSED, true, now)),
                    model.agreesWith(borrow));
        });
    }

    @Test
    void aCancelledStageLeavesNoLeaseOpen() {
        check(model -> {
            var stage = model.pool.acquireAsync().thenAccept(model::use);
            return new Race(
                    () -> stage.cancel(true), () -> model.lends(0) && (stage.isCancelled() || model.uses.get() == 1));
        });
    }

    @Test
    void aCancelledCallPassesTheResourceOn() {
        check(model -> {
            var call = model.pool.callAsync(CompletableFuture::completedFuture);
            var next = model.pool.acquireAsync();
            return new Race(() -> call.cancel(true), () -> next.isDone() && model.lends(1));
        });
    }

    @Test
    void aReturnThatRacesTheFirstWorkloadIsNotCountedForEver() {
        check(model -> {
            var borrow = model.pool.acquireAsync();
            Limits counted =
                    Limits.of(Workload.named(Workload.DEFAULT).withMax(1).addTo(model.pool.settings()));
            return new Race(
                    () -> model.engine.configure(counted),
                    () -> borrow.isDone()
                            && model.pool.stats().workloads().get(0).inUse() == 1);
        });
    }

    /** These are immutable or only used under a lock, and their steps would use up the interleavings. */
    private static boolean racesWithNothing(String type) {
        boolean collection = type.startsWith("java.util.") && !type.startsWith("java.util.concurrent.");
        return collection
                || type.startsWith("dev.millpond.config.")
                || GUARDED.stream().anyMatch(type::endsWith);
    }

    private static void check(Function<Model, Race> setUp) {
        Model.setUp = setUp;
        new ModelCheckingOptions()
                .addGuarantee(ManagedStrategyGuaranteeKt.forClasses(HandOverModelTest::racesWithNothing)
                        .allMethods()
                        .ignore())
                .threads(2)
                .actorsPerThread(1)
                .actorsBefore(0)
                .actorsAfter(0)
                .iterations(1)
                .invocationsPerIteration(INTERLEAVINGS)
                .minimizeFailedScenario(false)
                .check(Model.class);
    }
}
