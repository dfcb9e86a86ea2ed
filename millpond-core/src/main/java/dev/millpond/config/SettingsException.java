package dev.millpond.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Settings that are out of range or contradict each other. It carries them, so that the reader of a file can point at
 * their lines and spell them as the file does.
 */
public final class SettingsException extends IllegalArgumentException {
    private final transient List<Object> parts;

    /**
     * Makes an exception whose message is the parts, joined: {@code new SettingsException(PING, " needs ", REPLY)}.
     *
     * @param parts the settings at fault, and the words and values around them; no secret
     */
    public SettingsException(Object... parts) {
        super(join(List.of(parts), Setting::name));
        this.parts = List.of(parts);
    }

    /** Returns the settings at fault. */
    public List<Setting<?>> settings() {
        List<Setting<?>> settings = new ArrayList<>();
        for (Object part : parts) {
            if (part instanceof Setting<?> setting) {
                settings.add(setting);
            }
        }
        return settings;
    }

    /** Returns the message with the settings' names spelled in another way. */
    public String message(Function<Setting<?>, String> spelling) {
        return join(parts, spelling);
    }

    private static String join(List<Object> parts, Function<Setting<?>, String> spelling) {
        return parts.stream()
                .map(part -> part instanceof Setting<?> setting ? spelling.apply(setting) : part.toString())
                .collect(Collectors.joining());
    }
}
