package dev.millpond.spring;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.pool.PoolControl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;

/** Closes every pooled resource before a checkpoint, which an open socket would fail, and resumes after the restore. */
final class CheckpointLifecycle implements Lifecycle {
    private static final Log LOG = LogFactory.getLog(CheckpointLifecycle.class);

    private final ApplicationPools pools;
    private final ConfigurableApplicationContext context;
    private final Duration patience;

    @GuardedBy("this")
    private final List<PoolControl> toResume = new ArrayList<>();

    @GuardedBy("this")
    private boolean running = true;

    CheckpointLifecycle(ApplicationPools pools, ConfigurableApplicationContext context, Duration patience) {
        this.pools = pools;
        this.context = context;
        this.patience = patience;
    }

    @Override
    public synchronized void stop() {
        if (context.isClosed()) {
            return; // Beans may need the pools while they are destroyed.
        }
        running = false;
        // One at a time, since the holder of one resource may need another to finish.
        for (PoolControl pool : pools.ofType(PoolControl.class)) {
            if (!pool.stats().suspended()) {
                toResume.add(pool);
            }
            try {
                if (!pool.drain(patience)) {
                    LOG.warn(
                            pool.name() + " still has resources open after " + patience + ", so a checkpoint may fail");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            }
        }
    }

    @Override
    public synchronized void start() {
        toResume.forEach(PoolControl::resume);
        toResume.clear();
        running = true;
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }
}
