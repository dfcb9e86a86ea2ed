package dev.millpond.config;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps passwords out of text that people will read. When in doubt it hides too much. */
public final class Secrets {
    /** What stands in place of a secret, whatever its length. */
    public static final String MASK = "****";

    private static final String WORDS = "pass|pwd|secret|token|credential|key|auth|signature";
    private static final Pattern NAME = Pattern.compile("(?i)" + WORDS + "|(?<![a-z])(?:pw|pin)(?![a-z])");
    private static final String ASSIGNED = "(?i)(?:" + WORDS + ")[\\w.-]{0,40}+ ?= ?";

    /** In each, group 1 is the secret. */
    private static final List<Pattern> PLACES = List.of(
            // scheme://user:password@host, where people leave @, / and ? unescaped in the password. A port followed by
            // parameters is not one, though those may hold an @.
            Pattern.compile("(?s)//[^/:@\\s]{0,256}+:(?!\\d{1,5}[/?;,][^@=]{0,256}+=)(.+)@"),
            // user:password@host, with no scheme.
            Pattern.compile("^[^/:@\\s]++:([^/:@\\s]++)@"),
            // Oracle's user/password@host.
            Pattern.compile("(?is)jdbc:oracle:\\w{1,16}:[^/@]{1,256}+/(.+)@"),
            // A parameter. Only the separator that the address itself uses ends its value.
            Pattern.compile("[?&][\\w.-]{0,40}?" + ASSIGNED + "([^&]++)"),
            Pattern.compile(ASSIGNED + "(\\{(?:[^}]++|}})*+}?|'[^']*+'?|\"[^\"]*+\"?)"),
            Pattern.compile("(?<![?&\\w.-])[\\w.-]{0,40}?" + ASSIGNED + "([^;]++)"));

    private Secrets() {}

    /** Tells whether a property of this name is likely to hold a secret. */
    public static boolean isSecretName(String name) {
        return NAME.matcher(name).find();
    }

    /** Masks the passwords in a URL or a connection string. Other text comes back as it is. */
    public static String mask(String address) {
        return hide(address, places(address));
    }

    /**
     * Masks every secret of these settings wherever it occurs in a text, such as a driver's error message.
     *
     * @param declared the settings to look at
     */
    public static String scrub(String text, Settings settings, Collection<? extends Setting<?>> declared) {
        List<String> secrets = new ArrayList<>();
        for (Setting<?> setting : declared) {
            settings.find(setting).ifPresent(value -> collect(value, setting.isSecret(), secrets));
        }
        BitSet hidden = new BitSet();
        for (String secret : secrets) {
            for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length())) {
                hidden.set(at, at + secret.length());
            }
        }
        return hide(text, hidden);
    }

    private static void collect(Object value, boolean secret, List<String> secrets) {
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, each) -> collect(String.valueOf(each), isSecretName(String.valueOf(key)), secrets));
        } else if (value instanceof List<?> list) {
            list.forEach(each -> collect(String.valueOf(each), secret, secrets));
        } else if (value instanceof String text && !text.isEmpty()) {
            if (secret) {
                secrets.add(text);
                return;
            }
            BitSet places = places(text);
            for (int at = places.nextSetBit(0); at >= 0; at = places.nextSetBit(places.nextClearBit(at))) {
                secrets.add(text.substring(at, places.nextClearBit(at)));
            }
        }
    }

    private static BitSet places(String address) {
        BitSet places = new BitSet();
        for (Pattern pattern : PLACES) {
            Matcher matcher = pattern.matcher(address);
            if (pattern.pattern().endsWith("@")) {
                // Nothing after the last @ can match, and searching there would take quadratic time.
                matcher.region(0, address.lastIndexOf('@') + 1);
            }
            while (matcher.find()) {
                places.set(matcher.start(1), matcher.end(1));
            }
        }
        return places;
    }

    private static String hide(String text, BitSet hidden) {
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (int at = hidden.nextSetBit(0); at >= 0; at = hidden.nextSetBit(from)) {
            shown.append(text, from, at).append(MASK);
            from = hidden.nextClearBit(at);
        }
        return shown.append(text, from, text.length()).toString();
    }
}
