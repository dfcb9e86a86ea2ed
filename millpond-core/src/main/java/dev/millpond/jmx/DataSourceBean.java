package dev.millpond.jmx;

import dev.millpond.config.Setting;
import java.time.Duration;
import java.util.Map;

/** Answers JMX from a pool that may have several servers. */
final class DataSourceBean extends PoolBean implements DataSourceMXBean {
    private static final Setting<Duration> TIMEOUT =
            Setting.durationOrZero("timeout", Duration.ZERO, "How long a drain waits.");

    private final ServerControl pool;

    DataSourceBean(ServerControl pool) {
        super(pool);
        this.pool = pool;
    }

    @Override
    public Map<String, ServerFigures> getServers() {
        return pool.serverFigures();
    }

    @Override
    public boolean drainServer(String server, String timeout) throws InterruptedException {
        return pool.drain(server, time(TIMEOUT, timeout).orElse(Duration.ZERO));
    }

    @Override
    public void resumeServer(String server) {
        pool.resume(server);
    }
}
