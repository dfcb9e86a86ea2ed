package dev.millpond.cli.check;

import dev.millpond.cli.shell.ClasspathOption;
import dev.millpond.cli.shell.Figures;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.manager.ConfigException;
import dev.millpond.manager.ConfigReader;
import dev.millpond.manager.PoolConfig;
import dev.millpond.manager.PoolDefinition;
import dev.millpond.manager.PoolDefinition.EffectiveSetting;
import dev.millpond.manager.ProbeResult;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code millpond check}. */
@Command(
        name = "check",
        description = {
            "Prints a pools file's effective settings, and tries each pool.",
            "It opens and validates one resource of each, and exits with 1 on any fault. Secrets are masked."
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class CheckCommand implements Callable<Integer> {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The pools file, in YAML or JSON.")
    private Path file;

    @Option(names = "--no-connect", description = "Check the file alone, with no server, certificate or secret file.")
    private boolean noConnect;

    @Option(
            names = "--timeout",
            defaultValue = "10s",
            paramLabel = "TIME",
            description = "How long each pool may take to answer (default: ${DEFAULT-VALUE}).")
    private Duration timeout;

    @Mixin
    private ClasspathOption classpath;

    @Override
    public Integer call() throws Exception {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new ParameterException(spec.commandLine(), "--timeout must be more than 0");
        }
        ClassLoader loader = classpath.install();
        PoolConfig config;
        try {
            ConfigReader reader = ConfigReader.standard().withClassLoader(loader);
            config = (noConnect ? reader.offline() : reader).read(file);
        } catch (ConfigException refused) {
            refused.mistakes()
                    .forEach(mistake ->
                            spec.commandLine().getErr().println("millpond: " + Redactor.oneLine(mistake.toString())));
            return ExitCode.SOFTWARE;
        }
        PrintWriter out = spec.commandLine().getOut();
        config.pools().forEach(pool -> printSettings(pool, out));
        config.warnings().forEach(warning -> out.println("warning " + Redactor.oneLine(warning.toString())));
        String pools = config.pools().size() + (config.pools().size() == 1 ? " pool" : " pools");
        if (noConnect) {
            if (!checkUrls(config, loader)) {
                return ExitCode.SOFTWARE;
            }
            out.println(pools + " read, with no mistakes. Nothing was opened.");
            return ExitCode.OK;
        }
        List<ProbeResult> results = config.probe(timeout);
        results.forEach(result -> printResult(result, out));
        long failed =
                results.stream().filter(result -> result.fault().isPresent()).count();
        out.println(pools + " tried, " + (failed == 0 ? "none" : failed) + " failed.");
        return failed == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    /** Prints what is doubtful about JDBC URLs, and returns false if any is a mistake. */
    private boolean checkUrls(PoolConfig config, ClassLoader loader) throws SQLException {
        boolean passed = true;
        for (PoolDefinition pool : config.pools()) {
            UrlDoubt doubt = pool.type().equals("jdbc")
                    ? UrlDoubt.of(pool.settings(), loader).orElse(null)
                    : null;
            if (doubt != null) {
                String line = Redactor.oneLine(file + ": pool \"" + pool.name() + "\": url: " + doubt.message());
                if (doubt.isMistake()) {
                    spec.commandLine().getErr().println("millpond: " + line);
                    passed = false;
                } else {
                    spec.commandLine().getOut().println("warning " + line);
                }
            }
        }
        return passed;
    }

    private static void printSettings(PoolDefinition pool, PrintWriter out) {
        StringBuilder text = new StringBuilder(pool.name() + " (" + pool.type() + ")" + System.lineSeparator());
        List<EffectiveSetting> settings = pool.effectiveSettings();
        int width = settings.stream()
                .mapToInt(setting -> setting.key().length())
                .max()
                .orElse(1);
        for (EffectiveSetting setting : settings) {
            text.append("  ").append(setting.key());
            text.append(" ".repeat(width - setting.key().length() + 2));
            text.append(CONTROL.matcher(setting.value()).replaceAll(" "));
            text.append(setting.given() ? "" : "  (default)").append(System.lineSeparator());
        }
        out.println(text);
    }

    private static void printResult(ProbeResult result, PrintWriter out) {
        out.println(result.fault()
                .map(fault -> "FAILED  " + result.pool() + ": " + Redactor.oneLine(fault))
                .orElse("ok      " + result.pool() + " ("
                        + Figures.count(result.took().toMillis()) + " ms)"));
        result.findings().forEach(line -> out.println("          " + Redactor.oneLine(line)));
    }
}
