package dev.millpond.benchmarks.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.benchmarks.report.Figures;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.slf4j.LoggerFactory;

/**
 * One contender on one vendor's servers, in a JVM of its own, since HikariCP sets the JVM-wide login timeout. It takes
 * orders by line, and answers each with its figures and an empty line.
 */
final class Lane implements AutoCloseable {
    /** The order to get the servers ready. Any other is a drill's name. */
    static final String MEND = "MEND";

    final Contender contender;
    final String title;
    private final Process process;

    Lane(Contender contender, Vendor vendor) throws IOException {
        this.contender = contender;
        title = contender.title() + ", " + vendor.title;
        process = contender.fork(Lane.class, vendor);
    }

    void order(String order) throws IOException {
        process.outputWriter().append(order).append('\n').flush();
    }

    Figures awaitAnswer() throws IOException {
        Figures figures = new Figures();
        for (String line; (line = process.inputReader().readLine()) != null; ) {
            if (line.isEmpty()) {
                return figures;
            }
            String[] parts = line.split("\t", 2);
            figures.put(parts[0], Double.parseDouble(parts[1]));
        }
        throw new IOException("The drills of " + title + " ended early");
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }

    /** Takes a contender and a vendor. */
    public static void main(String[] arguments) {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.OFF);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (Servers servers = new Servers(Vendor.valueOf(arguments[1]))) {
            for (String order; (order = orders.readLine()) != null; System.out.println()) {
                if (order.equals(MEND)) {
                    servers.mend();
                } else {
                    run(Drill.valueOf(order), Contender.valueOf(arguments[0]), servers);
                }
            }
        } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(0); // A driver may still hold a request's thread.
    }

    private static void run(Drill drill, Contender contender, Servers servers) throws Exception {
        try (Stage stage = new Stage(contender, servers, drill.layout())) {
            drill.run(stage).byTitle().forEach((title, figure) -> System.out.println(title + "\t" + figure));
        }
    }
}
