package dev.millpond.benchmarks.soak;

import dev.millpond.thread.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The soak test. It exits with 1 if a task is unaccounted for, or if memory is not given back. */
@Command(
        name = "scripts/bench soak",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Runs tasks under random crashes, cancellations, time limits and resizes, and accounts for each.")
public final class SoakCommand implements Callable<Integer> {
    private static final int LARGEST_BATCH = 5000;

    /** Held so that its level is not lost: the planned failures would fill the screen. */
    private static final Logger POOL_LOG = Logger.getLogger("dev.millpond.thread");

    @Option(names = "--tasks", description = "How many tasks to submit.")
    private long tasks = 10_000_000;

    @Option(names = "--submitters", description = "How many threads submit them.")
    private int submitters = 4;

    @Option(names = "--seed", description = "Seeds the choice of tasks and sizes.")
    private long seed = 1;

    private final Books books = new Books();

    /** Runs the command. */
    public static void main(String[] arguments) {
        System.exit(new CommandLine(new SoakCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (tasks < 1 || submitters < 1) {
            throw new ParameterException(new CommandLine(this), "--tasks and --submitters must be 1 or more");
        }
        POOL_LOG.setLevel(Level.OFF);
        soak();
        Burst.check(books);
        books.faults().forEach(fault -> System.out.println("FAULT: " + fault));
        System.out.println(books.faults().isEmpty() ? "Every task is accounted for." : "The soak failed.");
        return books.faults().isEmpty() ? 0 : 1;
    }

    private void soak() throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        SplittableRandom random = new SplittableRandom(seed);
        ThreadPool pool = ThreadPool.builder()
                .name("soak")
                .queueCapacity(2 * LARGEST_BATCH)
                .keepAlive(Duration.ofMillis(5))
                .build();
        ExecutorService threads = Executors.newFixedThreadPool(submitters);
        List<Future<?>> running = new ArrayList<>();
        for (int i = 0; i < submitters; i++) {
            long share = tasks / submitters + (i == 0 ? tasks % submitters : 0);
            SplittableRandom own = random.split();
            running.add(threads.submit(() -> submit(pool, share, own)));
        }
        threads.shutdown();
        int resizes = 0;
        for (; !threads.awaitTermination(5, TimeUnit.MILLISECONDS); resizes++) {
            int max = 1 + random.nextInt(32);
            pool.resize(random.nextInt(Math.min(4, max) + 1), max);
        }
        for (Future<?> submitter : running) {
            submitter.get();
        }
        pool.shutdown();
        if (!pool.awaitTermination(60, TimeUnit.SECONDS)) {
            books.fault("the pool did not terminate: " + pool);
        }
        System.out.printf("%,d tasks and %,d resizes in %.1f s%n", tasks, resizes, (System.nanoTime() - start) / 1e9);
        books.reconcile(pool.stats(), tasks);
    }

    /** Submits in batches, so that the queue fills and empties, and only the open batch takes memory. */
    private void submit(ThreadPool pool, long count, SplittableRandom random) {
        for (long left = count; left > 0; ) {
            List<Ticket> batch = new ArrayList<>();
            for (int room = 1 + random.nextInt(LARGEST_BATCH); room > 0 && left > 0; room--, left--) {
                Ticket ticket = new Ticket(books, random);
                if (ticket.submitTo(pool)) {
                    batch.add(ticket);
                }
            }
            batch.forEach(Ticket::cancelIfPlanned);
            try {
                for (Ticket ticket : batch) {
                    ticket.settle();
                }
            } catch (InterruptedException | TimeoutException e) {
                books.fault("a task's future never settled: " + pool);
                return;
            }
        }
    }
}
