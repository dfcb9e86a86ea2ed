package dev.millpond.socket;

import dev.millpond.config.Settings;
import dev.millpond.kind.ResourceKind;
import dev.millpond.pool.ResourceFactory;
import java.util.function.Consumer;

/** Provides {@code type: socket} to configuration files. In code, use {@link SocketPoolBuilder}. */
public final class SocketKind extends ResourceKind<PooledSocket> {
    /** Called by {@link java.util.ServiceLoader}. */
    public SocketKind() {
        super("socket", PooledSocket.class, SocketSettings.ALL);
    }

    @Override
    protected ResourceFactory<PooledSocket> factory(Settings settings, ClassLoader loader) {
        return SocketFactory.of(settings, null, null, null);
    }

    @Override
    protected void checkRules(Settings settings, ClassLoader loader) {
        SocketSettings.check(settings, false);
    }

    @Override
    public void survey(Settings settings, ClassLoader loader, Consumer<String> findings) throws Exception {
        Survey.run(settings, findings);
    }
}
