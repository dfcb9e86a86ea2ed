package dev.millpond.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.manager.PoolManager;
import dev.millpond.pool.PoolSettings;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

/** Workloads and lists, in every way that Spring can spell them. */
class WorkloadKeysTest {
    private static final String MAIN = "millpond.datasource";
    private static final String FURTHER = "millpond.pools.p";
    private static final Setting<List<String>> HOSTS = Setting.list("hosts", "Where to.");

    private static Environment environment(String yaml, Map<String, Object> variables) throws IOException {
        MockEnvironment environment = new MockEnvironment();
        environment.setProperty(FURTHER + ".type", DeclaredPoolsTest.Parser.class.getName());
        new YamlPropertySourceLoader()
                .load("file", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .forEach(environment.getPropertySources()::addFirst);
        environment.getPropertySources().addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables));
        return environment;
    }

    private static String workloads(String prefix, String yaml, Map<String, Object> variables) throws IOException {
        Environment environment = environment(prefix + ".workloads: " + yaml, variables);
        Settings settings;
        if (prefix.equals(MAIN)) {
            settings = OwnKeys.read(environment, MAIN, DataSourceBinding.SETTINGS);
        } else {
            try (PoolManager pools = DeclaredPools.start(environment)) {
                settings = pools.config().pools().get(0).settings();
            }
        }
        return settings.show(PoolSettings.WORKLOADS).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {MAIN, FURTHER})
    void readsYamlAndProperties(String prefix) throws IOException {
        assertThat(workloads(
                        prefix, "{ web: { reserve: 3 }, nightBatch.max: 6, nightBatch.targetWait: 1s, a: }", Map.of()))
                .isEqualTo("{web: {reserve: 3}, nightBatch: {max: 6, target-wait: 1s}, a: {}}");
        assertThat(workloads(prefix, "{}", Map.of())).isEqualTo("{}");
    }

    @ParameterizedTest
    @ValueSource(strings = {MAIN, FURTHER})
    void variablesOverrideTheFileAndKeepItsSpelling(String prefix) throws IOException {
        String start = prefix.toUpperCase(Locale.ROOT).replace('.', '_') + "_WORKLOADS_";
        Map<String, Object> variables = Map.of(
                start + "NIGHTBATCH_MAX", "4", start + "NIGHT_BATCH_TARGET_WAIT", "2s", start + "WEB_RESERVE", "1");

        assertThat(workloads(prefix, "{ night-batch: { max: 6, target-wait: 1s, timeout: 5m } }", variables))
                .isIn(
                        "{night-batch: {max: 4, target-wait: 2s, timeout: 5min}, web: {reserve: 1}}",
                        "{web: {reserve: 1}, night-batch: {max: 4, target-wait: 2s, timeout: 5min}}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{ web: { reserv: 3 } } | reserv",
                "{ web: { max: 0 } } | max must be 1 or more",
                "{ web: { timeout: 5 } } | timeout",
                "{ web: 3 } | web",
                "[ web, batch ] | takes",
                "[ { name: web } ] | name",
                "web | takes"
            })
    void aMistakeIsNamed(String yaml, String word) {
        for (String prefix : List.of(MAIN, FURTHER)) {
            assertThatThrownBy(() -> workloads(prefix, yaml, Map.of())).hasMessageContainingAll("workloads", word);
        }
    }

    @Test
    void reservesThatDoNotFitStopTheStart() {
        Boot.application()
                .withPropertyValues("spring.datasource.hikari.maximum-pool-size=2", MAIN + ".workloads.web.reserve=3")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("reserves (3 in all)"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"own.hosts: [a, b]", "own.hosts: a, b", "{ 'own.hosts[0]': a, 'own.hosts[1]': b }"})
    void aListHasThreeSpellings(String yaml) throws IOException {
        assertThat(OwnKeys.read(environment(yaml, Map.of()), "own", List.of(HOSTS))
                        .get(HOSTS))
                .containsExactly("a", "b");
    }

    @Test
    void variablesReplaceAWholeListAndAnItemKeepsItsComma() throws IOException {
        Environment environment = environment("own.hosts: [a, b]", Map.of("OWN_HOSTS_0", "c,d"));
        assertThat(OwnKeys.read(environment, "own", List.of(HOSTS)).get(HOSTS)).containsExactly("c,d");

        assertThat(OwnKeys.read(environment("own.hosts: []", Map.of()), "own", List.of(HOSTS))
                        .isSet(HOSTS))
                .isFalse();
        assertThatThrownBy(() -> OwnKeys.read(environment("own.hosts.first: a", Map.of()), "own", List.of(HOSTS)))
                .hasMessageContaining("Unknown [own.hosts.first]");
    }
}
