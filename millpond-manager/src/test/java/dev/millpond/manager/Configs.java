package dev.millpond.manager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millpond.config.Settings;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Shorthand for configurations in tests. */
final class Configs {
    static final String ITEM = Item.class.getName();

    private static final Map<String, String> VARIABLES =
            Map.of("SIZE", "7", "EMPTY", "", "TRICKY", "${SIZE} #: {\"x", "SECRET", "hunter2");

    private Configs() {}

    static PoolConfig read(byte[] bytes) {
        return ConfigReader.standard()
                .withVariables(VARIABLES::get)
                .read("pools.yaml", new ByteArrayInputStream(bytes));
    }

    static PoolConfig read(String text) {
        return read(text.getBytes(UTF_8));
    }

    /** Reads a file with one line for each pool, from line 2 on. */
    static PoolConfig pools(String... lines) {
        return read("pools:\n  " + String.join("\n  ", lines) + "\n");
    }

    /** Returns a file with one link pool, whose further settings start on line 5. */
    static String link(String... settings) {
        return "pools:\n  p:\n    type: link\n    address: here\n    " + String.join("\n    ", settings) + "\n";
    }

    static Settings settingsOf(String text) {
        return read(text).pools().get(0).settings();
    }

    static List<String> mistakesIn(String text) {
        ConfigException refusal = catchThrowableOfType(ConfigException.class, () -> read(text));
        assertThat(refusal).as("the refusal").isNotNull().hasNoCause();
        return refusal.mistakes().stream().map(Mistake::toString).toList();
    }

    static ConditionFactory await() {
        return Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMinutes(1));
    }
}
