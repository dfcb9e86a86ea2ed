package dev.millpond.manager;

import static dev.millpond.thread.ThreadPoolSettings.VIRTUAL_THREADS;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.kind.PoolKind;
import dev.millpond.kind.RunningPool;
import dev.millpond.thread.ThreadPool;
import dev.millpond.thread.ThreadPoolSettings;
import java.util.List;

/** The type {@code threads}. */
final class ThreadsKind implements PoolKind {
    @Override
    public String type() {
        return "threads";
    }

    @Override
    public List<Setting<?>> settings() {
        return ThreadPoolSettings.ALL;
    }

    @Override
    public void check(Settings settings, ClassLoader loader) {
        ThreadPoolSettings.check(settings);
    }

    @Override
    public RunningPool start(String name, Settings settings, ClassLoader loader) {
        return new Running(ThreadPool.builder().name(name).settings(settings).build());
    }

    /** Runs one task on one worker. */
    @Override
    public void probe(Settings settings, ClassLoader loader) throws Exception {
        try (ThreadPool pool = ThreadPool.builder().name("millpond-probe").build()) {
            pool.runTask(() -> {}).get();
        }
    }

    private record Running(ThreadPool pool) implements RunningPool {
        @Override
        public void checkChange(Settings next) {
            if (next.differs(pool.settings(), List.of(VIRTUAL_THREADS))) {
                throw new IllegalArgumentException(
                        "a running pool cannot change " + VIRTUAL_THREADS.key() + "; give the new pool another name");
            }
        }

        @Override
        public void reconfigure(Settings settings) {
            pool.reconfigure(settings);
        }

        @Override
        public void close() {
            pool.close();
        }
    }
}
