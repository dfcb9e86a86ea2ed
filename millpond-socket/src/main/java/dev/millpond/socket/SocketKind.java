package dev.millpond.socket;

import dev.millpond.config.Settings;
import dev.millpond.kind.ResourceKind;
import dev.millpond.pool.ResourceFactory;

/** Provides {@code type: socket} to configuration files. In code, use {@link SocketPoolBuilder}. */
public final class SocketKind extends ResourceKind<PooledSocket> {
    /** Called by {@link java.util.ServiceLoader}. */
    public SocketKind() {
        super("socket", PooledSocket.class, SocketSettings.ALL);
    }

    @Override
    protected ResourceFactory<PooledSocket> factory(Settings settings, ClassLoader loader) {
        return new SocketFactory(settings, null, null, null);
    }
}
