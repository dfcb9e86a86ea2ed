package dev.millpond.config;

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

    /** Switches and small numbers, which give nothing away. */
    private static final Pattern HARMLESS = Pattern.compile("(?i)|true|false|yes|no|on|off|-?\\d{1,3}");

    /** A shorter secret is hidden only where it stands alone, since the words that it spoiled would spell it out. */
    private static final int SHORTEST_DISTINCT = 5;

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

    /** Tells whether a map's value is safe to show. Only its user knows what a key such as {@code login} means. */
    static boolean isHarmless(String key, String value) {
        return !isSecretName(key) && HARMLESS.matcher(value).matches();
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
        BitSet hidden = new BitSet();
        for (Setting<?> setting : declared) {
            settings.find(setting).ifPresent(value -> markSecretsOf(value, setting.isSecret(), text, hidden));
        }
        return hide(text, hidden);
    }

    private static void markSecretsOf(Object value, boolean secret, String text, BitSet hidden) {
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, each) -> {
                markSecretsOf(String.valueOf(each), isSecretName(String.valueOf(key)), text, hidden);
                if (!isHarmless(String.valueOf(key), String.valueOf(each))) {
                    mark(String.valueOf(each), false, text, hidden);
                }
            });
        } else if (value instanceof List<?> list) {
            list.forEach(each -> markSecretsOf(String.valueOf(each), secret, text, hidden));
        } else if (value instanceof String whole) {
            if (secret) {
                mark(whole, whole.length() >= SHORTEST_DISTINCT, text, hidden);
                return;
            }
            BitSet places = places(whole);
            for (int at = places.nextSetBit(0); at >= 0; at = places.nextSetBit(places.nextClearBit(at))) {
                markSecretsOf(whole.substring(at, places.nextClearBit(at)), true, text, hidden);
            }
        }
    }

    private static void mark(String secret, boolean insideWordsToo, String text, BitSet hidden) {
        if (secret.isEmpty()) {
            return;
        }
        for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length())) {
            int end = at + secret.length();
            if (insideWordsToo || !(splitsAWord(text, at) || splitsAWord(text, end))) {
                hidden.set(at, end);
            }
        }
    }

    private static boolean splitsAWord(String text, int at) {
        return at > 0
                && at < text.length()
                && Character.isLetterOrDigit(text.charAt(at - 1))
                && Character.isLetterOrDigit(text.charAt(at));
    }

    private static BitSet places(String address) {
        BitSet places = new BitSet();
        if (address.indexOf('@') < 0 && address.indexOf('=') < 0) {
            return places; // Every pattern needs one of the two.
        }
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
