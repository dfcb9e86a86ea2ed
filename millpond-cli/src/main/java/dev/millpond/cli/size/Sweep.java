package dev.millpond.cli.size;

import dev.millpond.cli.shell.Interruption;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.cli.sql.Query;
import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.monitor.PoolListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Measures one size after another, until the last, or until the server or the user says stop. */
final class Sweep implements PoolListener {
    /** The points measured, and what a reader should know about them. */
    record Result(Curve curve, List<String> notes) {}

    private static final int FILL_SECONDS = 30;
    private static final Duration POLL = Duration.ofMillis(10);

    private final MillpondDataSource pool;
    private final Query query;
    private final Interruption interruption;
    private final Redactor redactor;
    private volatile @Nullable Throwable refusal;

    Sweep(MillpondDataSource pool, Query query, Interruption interruption, Redactor redactor) {
        this.pool = pool;
        this.query = query;
        this.interruption = interruption;
        this.redactor = redactor;
    }

    /** Names each step as it begins: a warm-up, and then each size. */
    Result run(List<Integer> sizes, Duration step, Consumer<String> progress) throws InterruptedException {
        pool.addListener(this);
        // Otherwise the first size would pay for a cold JIT and cold caches, and larger ones would look better.
        progress.accept("warm-up");
        new Trial(pool, query, interruption).run(1, step);

        List<Point> points = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        Optional<Exception> error = Optional.empty();
        for (int size : sizes) {
            progress.accept("size " + size);
            Optional<Throwable> refused = fill(size);
            if (refused.isPresent()) {
                notes.add("The server would not open " + size + " connections, so the sweep ended there: "
                        + redactor.explain(refused.get()));
                break;
            }
            Trial trial = new Trial(pool, query, interruption);
            Point point = interruption.isRequested() ? null : trial.run(size, step);
            if (point == null || interruption.isRequested()) {
                notes.add("Interrupted while measuring size " + size + ".");
                break;
            }
            points.add(point);
            if (point.errors() > 0) {
                error = trial.lastError();
            }
            if (point.queries() == 0) {
                notes.add("Every query failed at size " + size + ", so the sweep ended there.");
                break;
            }
        }
        error.ifPresent(last -> notes.add("The last error: " + redactor.explain(last)));
        return new Result(new Curve(points), notes);
    }

    /** Opens every connection before the clock starts. Returns why not, if the server would not. */
    private Optional<Throwable> fill(int size) throws InterruptedException {
        refusal = null;
        pool.resize(size, size);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(FILL_SECONDS);
        while (pool.stats().size() < size && interruption.pause(POLL)) {
            Throwable refused = refusal;
            if (refused != null) {
                return Optional.of(refused);
            }
            if (System.nanoTime() - deadline > 0) {
                return Optional.of(new TimeoutException("no answer in " + FILL_SECONDS + " s"));
            }
        }
        return Optional.empty();
    }

    @Override
    public void onCreateFailure(String name, Throwable failure) {
        refusal = failure;
    }
}
