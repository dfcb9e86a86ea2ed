package dev.millpond.config.internal;

import dev.millpond.config.Setting;
import java.util.ArrayList;
import java.util.List;

/** Collects the settings of a class as its constants are declared, so that nobody lists them a second time. */
public final class Declarations {
    private final List<Setting<?>> settings = new ArrayList<>();
    private boolean listed;

    /** Makes an empty collection. */
    public Declarations() {}

    /** Notes a setting and returns it. */
    public <T> Setting<T> add(Setting<T> setting) {
        if (listed) {
            throw new IllegalStateException(setting + " must be declared above the list of all settings");
        }
        settings.add(setting);
        return setting;
    }

    /** Returns the settings in the order of their declaration. None can be added afterwards. */
    public List<Setting<?>> all() {
        listed = true;
        return List.copyOf(settings);
    }
}
