package dev.millpond.examples.configuration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Setting;
import dev.millpond.config.SettingGroups;
import dev.millpond.config.Settings;
import dev.millpond.manager.ConfigReader;
import dev.millpond.manager.PoolConfig;
import dev.millpond.manager.PoolManager;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolBuilder;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.Workload;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The configuration page says what the code does. */
class ConfigurationPageTest {
    private static final Workload WEB = Workload.named("web").withReserve(3).withTimeout(Duration.ofSeconds(7));

    private static String page() throws IOException {
        return Files.readString(Path.of("..", "docs", "configuration.md"));
    }

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page())
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static PoolConfig read(String yaml) {
        return ConfigReader.standard()
                .withVariables(Map.of("DB_PASSWORD", "secret")::get)
                .read("pools.yaml", new ByteArrayInputStream(yaml.getBytes(UTF_8)));
    }

    static List<Setting<?>> settings() {
        return PoolSettings.ALL;
    }

    @ParameterizedTest
    @MethodSource("settings")
    <T> void theFileAndTheBuilderSetTheSameValue(Setting<T> setting) throws Exception {
        T usual = setting.defaultValue().orElseThrow();
        T value = another(setting);
        PoolBuilder<Hasher> builder = Pool.ofItems(Hasher::new);
        if (setting.equals(PoolSettings.WORKLOADS)) {
            builder.workloads(WEB);
        } else {
            Class<?> parameter = MethodType.methodType(setting.type()).unwrap().returnType();
            PoolBuilder.class.getMethod(setting.name(), parameter).invoke(builder, value);
        }
        String file = "pools: { p: { type: " + Hasher.class.getName() + ", " + setting.key() + ": %s } }";

        try (Pool<Hasher> built = builder.build();
                PoolManager manager = PoolManager.start(read(file.formatted(setting.show(value))))) {
            Settings loaded = manager.pool("p", Hasher.class).settings();
            assertThat(loaded.get(setting)).isEqualTo(value).isNotEqualTo(usual);
            assertThat(loaded.differs(built.settings(), settings())).isFalse();
        }
        assertThat(read(file.formatted(setting.show(usual)))
                        .pools()
                        .get(0)
                        .settings()
                        .get(setting))
                .isEqualTo(usual);
    }

    /** Returns an allowed value that is not the default. */
    private static <T> T another(Setting<T> setting) {
        List<?> candidates = setting.type().isEnum()
                ? List.of(setting.type().getEnumConstants())
                : List.of(3, Duration.ofSeconds(7), true, false, SettingGroups.NONE.with(WEB.name(), WEB.settings()));
        return candidates.stream()
                .filter(setting.type()::isInstance)
                .map(setting.type()::cast)
                .filter(value -> !value.equals(setting.defaultValue().orElseThrow()))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void everyFileShownIsSoundButTheOneWhoseMistakesAreShown() throws Exception {
        List<String> files = blocks("yaml");
        assertThat(files).hasSize(6).first().isEqualTo(Files.readString(Path.of("pools.yaml")));
        String report = blocks("text").get(0).strip();

        for (String file : files) {
            if (file.contains("max-sise")) {
                assertThatThrownBy(() -> read(file)).hasMessage(report);
            } else {
                assertThat(read(file).pools()).isNotEmpty();
            }
        }
    }

    @Test
    void theKindShownLendsResetCompressors() throws Exception {
        try (PoolManager pools = PoolManager.start(read("pools: { zip: { type: deflater, level: 9, max-size: 1 } }"))) {
            Pool<Deflater> pool = pools.pool("zip", Deflater.class);
            for (int round = 0; round < 2; round++) {
                int length = pool.call(deflater -> {
                    deflater.setInput(new byte[1000]);
                    deflater.finish();
                    return deflater.deflate(new byte[100]);
                });
                assertThat(length).isBetween(1, 50);
            }
        }
    }

    @Test
    void theExampleRuns() throws Exception {
        PrintStream console = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, UTF_8));
        try {
            ManagerExample.main(new String[] {"pools.yaml"});
        } finally {
            System.setOut(console);
        }
        assertThat(output.toString(UTF_8))
                .containsPattern("[0-9a-f]{64}")
                .contains("Changes[added=[], changed=[], removed=[]]");
    }
}
