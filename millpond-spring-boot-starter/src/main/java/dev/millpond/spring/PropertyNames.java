package dev.millpond.spring;

import dev.millpond.config.Setting;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** What Spring's binder does not tell about the names in an environment. */
final class PropertyNames {
    private PropertyNames() {}

    /** Returns the form in which {@code max-size}, {@code maxSize} and a variable's {@code MAX_SIZE} are equal. */
    static String plain(Object name) {
        return name.toString().replaceAll("[-_.]", "").toLowerCase(Locale.ROOT);
    }

    /** Returns the setting that a key means, in any spelling. */
    static Optional<Setting<?>> find(Object key, List<Setting<?>> among) {
        return among.stream()
                .filter(setting -> plain(setting).equals(plain(key)))
                .findFirst();
    }

    static boolean isBelow(String name, String prefix) {
        return ConfigurationPropertyName.of(prefix).isAncestorOf(ConfigurationPropertyName.adapt(name, '.'));
    }

    /** Returns the names that are set below a prefix. */
    static List<String> under(Environment environment, String prefix) {
        ConfigurationPropertyName root = ConfigurationPropertyName.of(prefix);
        Set<String> names = new LinkedHashSet<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource listed) {
                listed.stream().filter(root::isAncestorOf).forEach(name -> names.add(name.toString()));
            }
        }
        return List.copyOf(names);
    }
}
