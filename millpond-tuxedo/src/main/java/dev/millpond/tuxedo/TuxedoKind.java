package dev.millpond.tuxedo;

import dev.millpond.config.Settings;
import dev.millpond.kind.ResourceKind;
import dev.millpond.pool.ResourceFactory;

/** Provides {@code type: tuxedo} to configuration files. In code, use {@link TuxedoPoolBuilder}. */
public final class TuxedoKind extends ResourceKind<TuxedoSession> {
    /** Called by {@link java.util.ServiceLoader}. */
    public TuxedoKind() {
        super("tuxedo", TuxedoSession.class, TuxedoSettings.ALL);
    }

    @Override
    protected ResourceFactory<TuxedoSession> factory(Settings settings, ClassLoader loader) {
        return new TuxedoFactory(settings, loader);
    }
}
