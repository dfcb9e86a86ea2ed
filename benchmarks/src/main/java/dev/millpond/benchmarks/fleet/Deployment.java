package dev.millpond.benchmarks.fleet;

import dev.millpond.benchmarks.fleet.Instance.Status;
import dev.millpond.benchmarks.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Four busy processes on one user's limit. */
final class Deployment implements AutoCloseable {
    private static final int PROCESSES = 4;

    private final Setup setup;
    private final String url;
    private final String query;
    private final List<Instance> running = new ArrayList<>();

    Deployment(Setup setup, String url, String query) {
        this.setup = setup;
        this.url = url;
        this.query = query;
    }

    private Instance add() throws IOException {
        Instance instance = new Instance(setup, url, query);
        running.add(instance);
        return instance;
    }

    private List<Status> statuses() {
        return running.stream().map(Instance::status).toList();
    }

    /** Starts the processes one after another, watches them for 3 s, and replaces each. Returns a row of the report. */
    String joinAndRoll() throws IOException, InterruptedException {
        for (int i = 0; i < PROCESSES; i++) {
            add();
            Thread.sleep(2_000);
        }
        List<Status> before = statuses();
        Thread.sleep(3_000);
        List<Status> after = statuses();

        // An old process stops once its successor has served a request, or has failed to.
        List<Status> last = new ArrayList<>();
        for (int i = 0; i < PROCESSES; i++) {
            Instance fresh = add();
            var unused = Settling.secondsUntil(() -> {
                Status status = fresh.status();
                return status.served() + status.failed() > 0;
            });
            last.add(running.remove(0).stop());
        }
        Thread.sleep(Setup.TIMEOUT_MILLIS);
        last.addAll(statuses());
        long failed = last.stream().mapToLong(Status::failed).sum()
                - after.stream().mapToLong(Status::failed).sum();
        return Table.line(List.of(
                setup.title,
                each(i -> after.get(i).served() - before.get(i).served()),
                each(i -> after.get(i).size()),
                Long.toString(failed),
                Settling.write(
                        last.stream().mapToLong(Status::longestWaitNanos).max().orElseThrow() / 1e9)));
    }

    private static String each(Function<Integer, Object> figure) {
        return IntStream.range(0, PROCESSES)
                .mapToObj(i -> figure.apply(i).toString())
                .collect(Collectors.joining(", "));
    }

    /** Has a process join, one leave and one be killed. Returns a row with the seconds until the shares were even after each. */
    String settle() throws IOException, InterruptedException {
        add();
        double join = secondsUntilEven();
        running.remove(0).stop();
        double leave = secondsUntilEven();
        running.remove(0).kill();
        double kill = secondsUntilEven();
        return Table.line(List.of(Settling.write(join), Settling.write(leave), Settling.write(kill)));
    }

    private double secondsUntilEven() throws InterruptedException {
        return Settling.secondsUntil(
                () -> Settling.isEven(statuses().stream().mapToInt(Status::size), Setup.FLEET_BUDGET));
    }

    @Override
    public void close() {
        running.forEach(Instance::kill);
    }
}
