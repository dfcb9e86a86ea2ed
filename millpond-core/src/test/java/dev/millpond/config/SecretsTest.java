package dev.millpond.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    private static final Setting<String> PASSWORD = Setting.secret("password", "");
    private static final Setting<String> URL = Setting.url("url", "");
    private static final Setting<Map<String, String>> PROPERTIES = Setting.map("properties", "");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            jdbc:postgresql://db/shop?user=me&password=a;b c&ssl=true | jdbc:postgresql://db/shop?user=me&password=****&ssl=true
            jdbc:postgresql://db:5432/shop?sslpassword=xyz            | jdbc:postgresql://db:5432/shop?sslpassword=****
            jdbc:postgresql://db:5432/shop?user=me@corp&PWD=xyz       | jdbc:postgresql://db:5432/shop?user=me@corp&PWD=****
            jdbc:mysql://me:xyz@db:3306/shop                          | jdbc:mysql://me:****@db:3306/shop
            jdbc:mysql://me:x@y/z?@db/shop                            | jdbc:mysql://me:****@db/shop
            jdbc:mysql://me:123@db/shop                               | jdbc:mysql://me:****@db/shop
            jdbc:mysql://me:123/abc@db/shop                           | jdbc:mysql://me:****@db/shop
            me:xyz@db                                                 | me:****@db
            redis://:xyz@cache                                        | redis://:****@cache
            jdbc:mysql://(host=db,password=xyz)/shop                  | jdbc:mysql://(host=db,password=****
            jdbc:h2:mem:a;USER=sa;PASSWORD=x&y;MODE=MySQL             | jdbc:h2:mem:a;USER=sa;PASSWORD=****;MODE=MySQL
            jdbc:sqlserver://db:1433;password={x;y}}z};encrypt=true   | jdbc:sqlserver://db:1433;password=****;encrypt=true
            jdbc:db2://db:50000/shop:password=xyz;                    | jdbc:db2://db:50000/shop:password=****;
            jdbc:oracle:thin:scott/tiger@//db:1521/orcl               | jdbc:oracle:thin:scott/****@//db:1521/orcl
            https://api/v1?api_key=xyz&page=2                         | https://api/v1?api_key=****&page=2
            """)
    void masksPasswordsInAddresses(String address, String masked) {
        assertThat(Secrets.mask(address)).isEqualTo(masked);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://db:5432,other:5432/shop?ssl=true",
                "jdbc:oracle:thin:@//db:1521/orcl",
                "corbaloc:iiop:1.2@db:2809/Names",
                "plain words"
            })
    void leavesOtherTextAlone(String text) {
        assertThat(Secrets.mask(text)).isEqualTo(text);
    }

    @Test
    void masksAPasswordOfAnyLength() {
        String token = "x".repeat(100_000);
        assertThat(Secrets.mask("mysql://me:" + token + "@db")).isEqualTo("mysql://me:****@db");
        assertThat(Secrets.mask("db;password={;" + token + "}")).isEqualTo("db;password=****");
    }

    @Test
    void settingsNeverShowASecret() {
        Settings settings = Settings.defaults()
                .with(PASSWORD, "first")
                .with(URL, "db://me:second@host")
                .with(PROPERTIES, Map.of("apiToken", "third"));

        assertThat(settings).hasToString("{password=****, properties={apiToken: ****}, url=db://me:****@host}");
        assertThat(Secrets.scrub("first, second, third, fourth", settings, List.of(PASSWORD, URL, PROPERTIES)))
                .isEqualTo("****, ****, ****, fourth");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        PASSWORD.allowing("long", text -> text.length() > 9).check("first"))
                .withMessage("password must be long, but is ****");
    }

    @Test
    void aMapShowsOnlyValuesThatCannotBeSecrets() {
        Map<String, String> values =
                new TreeMap<>(Map.of("login", "swordfish", "code", "4711", "pin", "7", "size", "30", "ssl", "true"));

        assertThat(PROPERTIES.show(values)).isEqualTo("{code: ****, login: ****, pin: ****, size: 30, ssl: true}");
    }

    @Test
    void aMessageLosesTheValuesOfAMapButKeepsWordsThatMerelyContainThem() {
        Settings settings = Settings.defaults()
                .with(PASSWORD, "sa")
                .with(PROPERTIES, Map.of("login", "swordfish", "mode", "read", "dsn", "db://me:inner@host", "n", "3"));
        String message = "message 3: sa/swordfish is already refused (inner)";

        assertThat(Secrets.scrub(message, settings, List.of(PASSWORD, PROPERTIES)))
                .isEqualTo("message 3: ****/**** is already refused (****)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            bookshop  | database "bookshop_dev" does not exist       | database "bookshop_dev" does not exist
            shop-1    | database "shop-1_dev" does not exist         | database "shop-1_dev" does not exist
            teller9   | no role "teller9"                            | no role "teller9"
            teller9   | bad URL db://teller9:teller9@host            | bad URL db://teller9:****@host
            teller9   | bad URL db://h?user=teller9&password=teller9 | bad URL db://h?user=teller9&password=****
            postgres  | org.postgresql.Driver refused postgres       | org.postgresql.Driver refused ****
            password  | password authentication failed               | password authentication failed
            password  | bad URL db://h?password=password             | bad URL db://h?password=****
            swordfish | bad text pw%3Dswordfish                      | bad text pw%3D****
            hunter2   | bad option -phunter2                         | bad option -p****
            hunter2   | bad SQL: PRAGMA key 'hunter2'                | bad SQL: PRAGMA key '****'
            """)
    void aMaskNeitherShowsASecretNorGivesItAway(String password, String message, String shown) {
        Setting<String> user = Setting.text("username", "");
        Setting<String> sql = Setting.text("sql", "");
        Settings settings = Settings.defaults()
                .with(PASSWORD, password)
                .with(user, "teller9")
                .with(sql, "PRAGMA key 'hunter2'")
                .with(URL, "db://host/shop-1_dev");

        assertThat(Secrets.scrub(message, settings, List.of(PASSWORD, user, sql, URL)))
                .isEqualTo(shown);
    }

    @Test
    void aSwitchIsNoSecretUnlessItIsThePassword() {
        String url = "jdbc:mysql://db/shop?allowPublicKeyRetrieval=true&ssl=true";
        Settings settings =
                Settings.defaults().with(URL, url).with(PROPERTIES, Map.of("allowPublicKeyRetrieval", "true"));

        assertThat(settings).hasToString("{properties={allowPublicKeyRetrieval: true}, url=" + url + "}");
        assertThat(Secrets.scrub("set it to true", settings, List.of(URL, PROPERTIES)))
                .isEqualTo("set it to true");
        assertThat(Secrets.mask("db?password=true&key=truest")).isEqualTo("db?password=****&key=****");
        assertThat(PROPERTIES.show(Map.of("password", "no"))).isEqualTo("{password: ****}");
    }
}
