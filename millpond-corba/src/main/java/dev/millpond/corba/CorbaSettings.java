package dev.millpond.corba;

import dev.millpond.config.Setting;
import dev.millpond.config.internal.Declarations;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The settings of a CORBA pool. Each has a {@link CorbaPoolBuilder} method or argument of the same name. */
final class CorbaSettings {
    private static final Declarations DECLARED = new Declarations();

    static final Setting<String> INTERFACE = DECLARED.add(
            Setting.text("interface", "The Java interface that the IDL compiler made; its Helper class narrows.")
                    .required());

    // An ORB would also accept the address of a file or a web page, and fetch it.
    static final Setting<String> REFERENCE = DECLARED.add(Setting.text("reference", "Where the object is.")
            .allowing(
                    "an IOR, a corbaloc or a corbaname",
                    text -> text.strip().matches("IOR:\\p{XDigit}+|corba(?:loc|name):\\S.*"))
            .required());

    static final Setting<Duration> CONNECT_TIMEOUT =
            DECLARED.add(Setting.duration("connectTimeout", Duration.ofSeconds(10), "The limit on connecting."));

    static final Setting<Duration> CALL_TIMEOUT = DECLARED.add(Setting.durationOrZero(
            "callTimeout", Duration.ofSeconds(30), "How long a call waits for its reply; 0 means for ever."));

    static final Setting<Boolean> ORB_PER_ENTRY = DECLARED.add(
            Setting.flag("orbPerEntry", false, "Whether each reference has an ORB, and so a connection, of its own."));

    static final Setting<Map<String, String>> ORB_PROPERTIES = DECLARED.add(Setting.map(
                    "orbProperties", "Properties for the ORB, which override those that the pool sets.")
            .allowing(
                    "a map of texts with no http, ftp, jar or jndi address",
                    map -> map.values().stream().noneMatch(text -> text.matches("(?is)\\s*(https?|ftp|jar|jndi):.*"))));

    /** Those that shape the ORBs that the pool starts. */
    static final List<Setting<?>> OF_THE_ORB = List.of(CONNECT_TIMEOUT, CALL_TIMEOUT, ORB_PER_ENTRY, ORB_PROPERTIES);

    static final List<Setting<?>> ALL = DECLARED.all();

    private CorbaSettings() {}
}
