package dev.millpond.testkit;

import java.nio.file.Path;
import java.util.List;

/** A throwaway CORBA naming service, from the Debian package {@code omniorb-nameserver}. Names survive a restart. */
public final class OmniNames extends ThrowawayServer {
    private final Path program;

    private OmniNames(Path program) {
        super(new Workspace("omninames", null, "KILL"), "Checkpointing completed", "TERM");
        this.program = program;
    }

    /** Starts a new, empty naming service. */
    public static OmniNames launch() {
        return launched(new OmniNames(Programs.require("omniNames", "omniorb-nameserver")));
    }

    /** Returns the address of the root naming context. */
    public String corbaloc() {
        return "corbaloc::1.2@" + host() + ":" + port() + "/NameService";
    }

    /** Returns the address of whatever is bound to a name. */
    public String corbaname(String name) {
        return "corbaname::1.2@" + host() + ":" + port() + "#" + name;
    }

    @Override
    List<?> command() {
        return List.of(
                program,
                "-start",
                port(),
                "-always",
                "-datadir",
                workspace.path(""),
                "-ORBendPoint",
                "giop:tcp:" + host() + ":" + port());
    }
}
