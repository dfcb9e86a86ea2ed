package dev.millpond.jmx;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.millpond.monitor.MonitoredPool;
import dev.millpond.monitor.PoolListener;
import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.PoolControl;
import dev.millpond.thread.ThreadPool;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.regex.Pattern;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/**
 * Publishes pools on the platform MBean server, as {@code dev.millpond:type=Pool,name=orders}. A name with other
 * characters than letters, digits and {@code _.-} is quoted, and a second pool of the same name gets {@code instance=2}.
 * A bean reads its pool only when asked, so borrowers pay nothing for it.
 */
public final class PoolMBeans {
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w.-]+");

    private PoolMBeans() {}

    /**
     * Publishes a {@link PoolMXBean}, until the pool or the registration is closed. A keyed pool gets a
     * {@link KeyedPoolMXBean}, with {@code type=KeyedPool}, and a {@link ServerControl} a {@link DataSourceMXBean}.
     */
    public static Registration register(PoolControl pool) {
        if (pool instanceof KeyedPool<?, ?> keyed) {
            return register(pool, "KeyedPool", new NamedParameters(new KeyedPoolBean<>(keyed), KeyedPoolMXBean.class));
        }
        if (pool instanceof ServerControl servers) {
            return register(pool, "Pool", new NamedParameters(new DataSourceBean(servers), DataSourceMXBean.class));
        }
        return register(pool, "Pool", new NamedParameters(new PoolBean(pool), PoolMXBean.class));
    }

    /** Publishes a {@link ThreadPoolMXBean} with {@code type=ThreadPool}, until the pool ends or the registration is closed. */
    public static Registration register(ThreadPool pool) {
        return register(pool, "ThreadPool", new NamedParameters(new ThreadPoolBean(pool), ThreadPoolMXBean.class));
    }

    private static Registration register(MonitoredPool pool, String type, StandardMBean bean) {
        String value = PLAIN_NAME.matcher(pool.name()).matches() ? pool.name() : ObjectName.quote(pool.name());
        String base = "dev.millpond:type=" + type + ",name=" + value;
        for (int instance = 1; ; instance++) {
            try {
                ObjectName name = new ObjectName(instance == 1 ? base : base + ",instance=" + instance);
                ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
                Registration registration = new Registration(pool, name);
                pool.addListener(registration.untilPoolCloses);
                return registration;
            } catch (InstanceAlreadyExistsException taken) {
                // Try the next number.
            } catch (JMException e) {
                throw new IllegalStateException("cannot register " + base, e);
            }
        }
    }

    /** One published bean. Thread-safe. */
    public static final class Registration implements AutoCloseable {
        private final MonitoredPool pool;
        private final ObjectName name;
        /** Once set, the name may belong to another pool's bean. */
        @GuardedBy("this")
        private boolean closed;

        private final PoolListener untilPoolCloses = new PoolListener() {
            @Override
            public void onClose(String poolName) {
                close();
            }
        };

        private Registration(MonitoredPool pool, ObjectName name) {
            this.pool = pool;
            this.name = name;
        }

        /** Returns the name that the bean was given. */
        public ObjectName name() {
            return name;
        }

        /** Removes the bean and leaves the pool running. Closing twice is harmless. */
        @Override
        public synchronized void close() {
            if (closed) {
                return;
            }
            closed = true;
            pool.removeListener(untilPoolCloses);
            try {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
            } catch (InstanceNotFoundException gone) {
                // An operator or a container removed it first.
            } catch (JMException e) {
                throw new IllegalStateException("cannot unregister " + name, e);
            }
        }
    }

    /** Consoles would show the parameters of operations as p0 and p1. */
    private static final class NamedParameters extends StandardMBean {
        <T> NamedParameters(T bean, Class<T> type) {
            super(bean, type, true);
        }

        @Override
        protected String getParameterName(MBeanOperationInfo operation, MBeanParameterInfo parameter, int index) {
            List<String> names = switch (operation.getName()) {
                case "resize" -> List.of("min", "max");
                case "setWorkload", "removeWorkload" -> List.of("name", "reserve", "max", "timeout", "targetWait");
                case "drainServer", "resumeServer" -> List.of("server", "timeout");
                default -> List.of("key");
            };
            return names.get(index);
        }
    }
}
