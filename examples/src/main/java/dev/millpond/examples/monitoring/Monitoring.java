package dev.millpond.examples.monitoring;

import dev.millpond.jdbc.MillpondDataSource;
import dev.millpond.jmx.PoolMBeans;
import dev.millpond.micrometer.PoolMetrics;
import dev.millpond.monitor.Health;
import dev.millpond.monitor.PoolListener;
import dev.millpond.thread.ThreadPool;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Consumer;

/** The code of the monitoring page. */
final class Monitoring {
    private Monitoring() {}

    static void publish(MillpondDataSource orders, ThreadPool workers, MeterRegistry registry) {
        PoolMetrics.of(orders).withCompatibleNames().bindTo(registry);
        PoolMetrics.of(workers).bindTo(registry);

        PoolMBeans.register(orders);
        PoolMBeans.register(workers);
    }

    static void alert(MillpondDataSource orders, Consumer<String> pager) {
        orders.addListener(new PoolListener() {
            @Override
            public void onHealthChange(String pool, Health from, Health to) {
                pager.accept(pool + " is " + to);
            }
        });
    }
}
