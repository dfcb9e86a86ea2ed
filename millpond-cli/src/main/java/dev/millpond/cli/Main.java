package dev.millpond.cli;

import dev.millpond.cli.check.CheckCommand;
import dev.millpond.cli.demo.DemoCommand;
import dev.millpond.cli.shell.Build;
import dev.millpond.cli.shell.CommandFailure;
import dev.millpond.cli.shell.Redactor;
import dev.millpond.cli.shell.TimeConverter;
import dev.millpond.cli.size.SizeCommand;
import dev.millpond.config.Secrets;
import java.time.Duration;
import java.util.Arrays;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Picks the command, and turns every failure into one line and an exit code. */
@Command(
        name = "millpond",
        description = "Resource and thread pools for Java servers.",
        subcommands = {DemoCommand.class, SizeCommand.class, CheckCommand.class},
        synopsisSubcommandLabel = "COMMAND",
        mixinStandardHelpOptions = true,
        versionProvider = Build.class,
        sortOptions = false,
        scope = ScopeType.INHERIT)
public final class Main {
    private Main() {}

    /** Runs one command and exits. */
    public static void main(String[] args) {
        // The commands report failures themselves, and a driver's log may quote a password.
        LogManager.getLogManager().reset();
        // Otherwise JDK 22 to 24 give a console even when the output is redirected.
        System.setProperty("jdk.console", "java.base");
        CommandLine commands = new CommandLine(new Main())
                .setExpandAtFiles(false)
                .registerConverter(Duration.class, new TimeConverter())
                .setParameterExceptionHandler(Main::misused)
                .setExecutionExceptionHandler(Main::failed);
        if (args.length == 0) {
            commands.usage(commands.getErr());
            System.exit(ExitCode.USAGE);
        }
        System.exit(commands.execute(args));
    }

    private static int misused(ParameterException mistake, String[] args) {
        CommandLine command = mistake.getCommandLine();
        String message = Secrets.mask(String.valueOf(mistake.getMessage()));
        if (Arrays.stream(args).anyMatch(arg -> arg.startsWith("-p") || arg.startsWith("--pass"))) {
            message = "No flag takes a password; put it in the variable " + Redactor.PASSWORD_VARIABLE;
        } else if (mistake instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            message += "; did you mean " + unmatched.getSuggestions().get(0) + "?";
        }
        complain(command, message + " (see " + command.getCommandSpec().qualifiedName() + " --help)");
        return ExitCode.USAGE;
    }

    private static int failed(Exception failure, CommandLine command, ParseResult parsed) {
        ParseResult flags = command.getParseResult();
        Redactor redactor = new Redactor(flags.matchedOptionValue("--url", ""));
        complain(
                command,
                failure instanceof CommandFailure
                        ? redactor.explain(failure)
                        : failure.getClass().getSimpleName() + ": " + redactor.explain(failure));
        return ExitCode.SOFTWARE;
    }

    private static void complain(CommandLine command, String message) {
        command.getErr().println("millpond: " + Redactor.oneLine(message));
    }
}
