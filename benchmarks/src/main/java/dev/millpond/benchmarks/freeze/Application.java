package dev.millpond.benchmarks.freeze;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.benchmarks.drill.Traffic;
import dev.millpond.benchmarks.drill.Traffic.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/**
 * The process that is frozen. For each freeze it reads a blank line as it thaws, and later the time of the thaw, and
 * prints how many requests got a dead connection since then and how late the last of them did. The two processes share
 * the system's monotonic clock.
 */
final class Application {
    private Application() {}

    /** Takes a contender, a usage, a URL and a user. */
    public static void main(String[] args) throws IOException {
        Usage usage = Usage.valueOf(args[1]);
        DataSource pool = Contender.valueOf(args[0])
                .open(args[2], args[3], Contender.USUAL_TIMEOUT_MILLIS)
                .source();
        Request.make(pool, "SELECT 1");
        Traffic traffic = new Traffic(pool, usage.clients, usage.pauseMillis);
        System.out.println("ready");

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        List<Request> requests = new ArrayList<>();
        for (String line; (line = input.readLine()) != null; ) {
            if (!line.isEmpty()) {
                long thaw = Long.parseLong(line);
                requests.addAll(traffic.since(thaw));
                var late = requests.stream()
                        .filter(Request::failed)
                        .mapToLong(request -> request.borrowed() - thaw)
                        .summaryStatistics();
                System.out.println(late.getCount() + " " + Math.max(0, late.getMax()) + " " + requests.size());
                requests.clear();
            } else if (usage == Usage.IDLE) {
                requests.add(Request.make(pool, "SELECT 1"));
            }
        }
    }
}
