package dev.millpond.cli.shell;

import java.util.ResourceBundle;
import picocli.CommandLine.IVersionProvider;

/** The versions that the build recorded. */
public final class Build implements IVersionProvider {
    private static final ResourceBundle VERSIONS = ResourceBundle.getBundle("dev.millpond.cli.build");

    /** Returns the version of the bundled chart library. */
    public static String echartsVersion() {
        return VERSIONS.getString("echarts");
    }

    @Override
    public String[] getVersion() {
        return new String[] {"millpond " + VERSIONS.getString("version")};
    }
}
