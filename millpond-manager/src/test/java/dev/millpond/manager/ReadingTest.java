package dev.millpond.manager;

import static dev.millpond.manager.Configs.ITEM;
import static dev.millpond.manager.Configs.link;
import static dev.millpond.manager.Configs.read;
import static dev.millpond.manager.Configs.settingsOf;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.config.Settings;
import dev.millpond.manager.PoolDefinition.EffectiveSetting;
import dev.millpond.pool.LendingOrder;
import dev.millpond.pool.PoolSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest {
    @ParameterizedTest
    @ValueSource(strings = {"max-size", "maxSize", "max_size", "MAX_SIZE", "maxsize"})
    void keysWorkInAnyCase(String key) {
        assertThat(settingsOf(link(key + ": 1_000")).get(PoolSettings.MAX_SIZE)).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"007", "no", "1e3", "0x1F", "1.10", "true", "null", "~", "2024-01-02", "a#b", "pa$$word", "ü"})
    void textStaysText(String typed) {
        assertThat(settingsOf(link("password: " + typed)).get(LinkKind.PASSWORD))
                .isEqualTo(typed);
        String item = "pools: { p: { type: %s, settings: { pass: %s } } }".formatted(ITEM, typed);
        assertThat(settingsOf(item).get(ItemKind.SETTINGS)).containsEntry("pass", typed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ${SIZE}                    | 7
            a${SIZE}b${SIZE}           | a7b7
            ${SIZE:-9}                 | 7
            ${UNSET:-a:b/c}            | a:b/c
            ${EMPTY:-9}                | 9
            x${EMPTY}${UNSET:-}        | x
            ${UNSET:-${SIZE}}          | 7
            ${SIZE:-${UNSET}}          | 7
            $${SIZE}                   | ${SIZE}
            ${TRICKY}                  | ${SIZE} #: {"x
            """)
    void fillsInVariablesOnce(String typed, String value) {
        assertThat(settingsOf(link("password: " + typed)).get(LinkKind.PASSWORD))
                .isEqualTo(value);
    }

    @Test
    void variablesComeFromTheEnvironmentUnlessSwitchedOff() {
        var pools = Map.of("p", Map.of("type", "link", "address", "${PATH}"));
        ConfigReader reader = ConfigReader.standard();

        assertThat(reader.read(pools).pools().get(0).settings().get(LinkKind.ADDRESS))
                .isEqualTo(System.getenv("PATH"));
        assertThat(reader.withoutVariables()
                        .read(pools)
                        .pools()
                        .get(0)
                        .settings()
                        .get(LinkKind.ADDRESS))
                .isEqualTo("${PATH}");
    }

    @Test
    void readsEveryTypeOfValue() {
        Settings settings = settingsOf(link(
                "max-size: ${SIZE}",
                "idle-timeout: 2min",
                "fail-fast: Yes",
                "lending-order: ROTATE",
                "routes: [a, 01]"));

        assertThat(settings.get(PoolSettings.MAX_SIZE)).isEqualTo(7);
        assertThat(settings.get(PoolSettings.IDLE_TIMEOUT)).isEqualTo(Duration.ofMinutes(2));
        assertThat(settings.get(PoolSettings.FAIL_FAST)).isTrue();
        assertThat(settings.get(PoolSettings.LENDING_ORDER)).isEqualTo(LendingOrder.ROTATE);
        assertThat(settings.get(LinkKind.ROUTES)).containsExactly("a", "01");
    }

    @Test
    void filesAsPeopleSaveThemReadAlike() {
        String yaml = link("password: ü€😀", "max-size: 5");
        String json = "{\n\t\"pools\": {\n\t\t\"p\": {\"type\":\"link\",\t\"address\": \"here\", \"routes\": null,\n"
                + "\t\t\t\"password\": \"\\u00fc€\\ud83d\\ude00\", \"maxSize\":5.0}\n\t}\n}";
        List<PoolConfig> forms = List.of(
                read(json),
                read("\uFEFF" + yaml),
                read(yaml.replace("\n", " \r\n")),
                read(yaml.replace("\n", "\r")),
                read(yaml.strip()),
                read("# pools\n---\n" + yaml + "---\n"),
                read(yaml.getBytes(UTF_16)),
                read(("\uFEFF" + json).getBytes(UTF_16LE)));

        assertThat(forms).allSatisfy(config -> {
            assertThat(config).hasToString(read(yaml).toString());
            assertThat(config.pools().get(0).settings().get(LinkKind.PASSWORD)).isEqualTo("ü€😀");
        });
    }

    @Test
    void mergedSettingsYieldToAPoolsOwnInAnySpelling() {
        Settings settings = settingsOf("""
                common: &common { type: link, address: far, max-size: 3, min-size: 2 }
                x-more:
                  near: &near { address: near }
                pools:
                  p:
                    <<: [*near, *common]
                    maxSize: 4
                """);

        assertThat(settings).hasToString("{address=near, maxSize=4, minSize=2}");
    }

    @Test
    void aMapReadsAsAFileDoes() {
        var link = Map.of(
                "type",
                "link",
                "address",
                "here",
                "maxSize",
                5,
                "idle-timeout",
                Duration.ofSeconds(3),
                "routes",
                Map.of("1", "b", "0", "a"));
        var item = Map.of("type", Item.class, "settings", Map.of("ssl", Map.of("Mode", "on")));
        ConfigReader reader = ConfigReader.standard();

        assertThat(reader.read(Map.of("p", link)).pools().get(0))
                .hasToString("p (link) {address=here, idleTimeout=3s, maxSize=5, routes=[a, b]}");
        assertThat(reader.read(Map.of("pools", Map.of("p", item))).pools().get(0))
                .hasToString("p (" + ITEM + ") {settings={ssl.Mode: on}}");
        assertThat(reader.read(Map.of("pools", link)).pools().get(0).name()).isEqualTo("pools");
    }

    @Test
    void effectiveSettingsHoldDefaultsAndNoSecret() {
        PoolConfig config = Configs.pools(
                "a: { type: link, address: 'db://me:hunter2@host', password: hunter2 }",
                "b: { type: " + ITEM + ", settings: { apiKey: hunter2, login: '${SECRET}', size: 3 } }");

        assertThat(config.pools().get(0).effectiveSettings())
                .contains(
                        new EffectiveSetting("address", "db://me:****@host", true),
                        new EffectiveSetting("password", "****", true),
                        new EffectiveSetting("acquire-timeout", "30s", false));
        assertThat(config.pools().get(1).effectiveSettings())
                .contains(new EffectiveSetting("settings", "{apiKey: ****, login: ****, size: 3}", true));
        assertThat(config.toString()).doesNotContain("hunter2");
    }

    @Test
    void anAnchorTakesEffectWhereItsNodeEnds() {
        String file = """
                pools:
                  first: { type: %1$s, settings: &s { a: one } }
                  second: { type: %1$s, settings: &s { <<: *s, b: &s two } }
                  p: { type: %1$s, settings: *s }
                """;

        assertThat(Configs.read(file.formatted(ITEM)).pools().get(2).settings().get(ItemKind.SETTINGS))
                .isEqualTo(Map.of("a", "one", "b", "two"));
    }

    @Test
    void onlyAnUnquotedMergeKeyMergesWhateverItsTag() {
        String file = "pools: { p: { !!str <<: { type: %s }, settings: { '<<': a, !!merge b: c } } }";

        assertThat(settingsOf(file.formatted(ITEM)).get(ItemKind.SETTINGS)).isEqualTo(Map.of("<<", "a", "b", "c"));
    }
}
