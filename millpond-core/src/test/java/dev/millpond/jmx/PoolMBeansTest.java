package dev.millpond.jmx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millpond.pool.KeyedPool;
import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import dev.millpond.pool.PoolSettings;
import dev.millpond.thread.ThreadPool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolMBeansTest {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static Pool<Object> pool(String name) {
        return Pool.builder(Object::new).name(name).minSize(0).maxSize(3).build();
    }

    private static PoolMXBean proxy(ObjectName name) {
        return JMX.newMXBeanProxy(SERVER, name, PoolMXBean.class);
    }

    @Test
    void showsStatistics() throws Exception {
        try (Pool<Object> pool = pool("jmx-orders")) {
            PoolMBeans.register(pool);
            PoolMXBean bean = proxy(new ObjectName("dev.millpond:type=Pool,name=jmx-orders"));
            pool.acquire().close();
            try (Lease<Object> lease = pool.acquire()) {
                assertThat(bean.getInUse()).isEqualTo(1);
                assertThat(bean.getBorrows()).isEqualTo(2);
                assertThat(bean.getMaxSize()).isEqualTo(3);
                assertThat(bean.getHealth()).isEqualTo("HEALTHY");
            }
            assertThat(bean.getInUse()).isZero();
        }
    }

    @Test
    void aPoolOfSeveralServersShowsThemAndDrainsOne() throws Exception {
        Map<String, ServerFigures> figures =
                Map.of("db2:5432", new ServerFigures("REPLICA", "SERVING", 5, 1, 2, 3, 4, 0));
        List<List<Object>> calls = new ArrayList<>();
        try (Pool<Object> pool = pool("jmx-servers")) {
            var servers = (ServerControl) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {ServerControl.class}, (self, method, arguments) -> {
                        if (method.getDeclaringClass() != ServerControl.class) {
                            return method.invoke(pool, arguments);
                        }
                        return arguments == null ? figures : calls.add(List.of(arguments));
                    });
            ObjectName name = PoolMBeans.register(servers).name();
            DataSourceMXBean bean = JMX.newMXBeanProxy(SERVER, name, DataSourceMXBean.class);

            assertThat(name).hasToString("dev.millpond:type=Pool,name=jmx-servers");
            assertThat(bean.getServers()).isEqualTo(figures);
            assertThat(bean.drainServer("db2:5432", "30s")).isTrue();
            bean.resumeServer("db2:5432");
            assertThatThrownBy(() -> bean.drainServer("db2:5432", "30"))
                    .isExactlyInstanceOf(IllegalArgumentException.class)
                    .hasMessageStartingWith("timeout: a number with no unit");
            assertThat(calls).containsExactly(List.of("db2:5432", Duration.ofSeconds(30)), List.of("db2:5432"));
        }
    }

    @Test
    void aKeyedPoolIsOneBeanThatRenewsAndEvictsKeysByTheirText() throws Exception {
        ObjectName name = new ObjectName("dev.millpond:type=KeyedPool,name=jmx-hosts");
        try (KeyedPool<Integer, Object> pool = KeyedPool.<Integer, Object>builder(key -> Object::new)
                .name("jmx-hosts")
                .build()) {
            PoolMBeans.register(pool);
            KeyedPoolMXBean bean = JMX.newMXBeanProxy(SERVER, name, KeyedPoolMXBean.class);
            Object first = pool.call(1, resource -> resource);
            pool.acquire(2).close();
            assertThat(bean.getKeyCount()).isEqualTo(2);
            assertThat(bean.getSize()).isEqualTo(2);

            assertThat(List.of(bean.renewKey("1"), bean.evictKey("2"), bean.evictKey("3")))
                    .containsExactly(true, true, false);
            bean.resize(1, 7);

            assertThat(pool.<Object, RuntimeException>call(1, resource -> resource))
                    .isNotSameAs(first);
            assertThat(pool.keys()).containsExactly(1);
            assertThat(List.of(bean.getMinSize(), bean.getMaxPerKey(), bean.getMaxSize()))
                    .containsExactly(1, 10, 7);
        }
        assertThat(SERVER.isRegistered(name)).isFalse();
    }

    @Test
    void operatesThePool() throws Exception {
        try (Pool<Object> pool = pool("jmx-operated")) {
            PoolMXBean bean = proxy(PoolMBeans.register(pool).name());
            bean.resize(1, 1);
            assertThat(pool.stats().maxSize()).isEqualTo(1);
            assertThatThrownBy(() -> bean.resize(5, 2)).hasMessageContaining("minSize (5)");

            Object first = pool.call(resource -> resource);
            bean.renew();
            Object second = pool.call(resource -> resource);
            assertThat(second).isNotSameAs(first);

            bean.suspend();
            assertThat(bean.isSuspended()).isTrue();
            assertThat(pool.tryAcquire()).isEmpty();
            bean.resume();
            pool.acquire(PATIENCE).close();
        }
    }

    @Test
    void showsAndResizesAThreadPool() throws Exception {
        ObjectName name = new ObjectName("dev.millpond:type=ThreadPool,name=jmx-web");
        try (ThreadPool pool = ThreadPool.builder().name("jmx-web").build()) {
            PoolMBeans.register(pool);
            ThreadPoolMXBean bean = JMX.newMXBeanProxy(SERVER, name, ThreadPoolMXBean.class);
            pool.runTask(() -> {}).get();
            await().atMost(PATIENCE).until(() -> bean.getCompleted() == 1);
            bean.resize(2, 5);
            assertThat(pool.stats().maxThreads()).isEqualTo(5);
            assertThat(bean.getMinThreads()).isEqualTo(2);
        }
        assertThat(SERVER.isRegistered(name)).isFalse();
    }

    @Test
    void aClosedPoolLeavesNoBean() {
        Pool<Object> pool = pool("jmx-late");
        pool.close();
        assertThat(SERVER.isRegistered(PoolMBeans.register(pool).name())).isFalse();
    }

    @Test
    void namesTheParametersOfOperations() throws Exception {
        try (Pool<Object> pool = pool("jmx-parameters")) {
            assertThat(Arrays.stream(SERVER.getMBeanInfo(
                                            PoolMBeans.register(pool).name())
                                    .getOperations())
                            .filter(operation -> operation.getSignature().length > 0)
                            .map(operation -> Arrays.stream(operation.getSignature())
                                    .map(MBeanParameterInfo::getName)
                                    .toList()))
                    .containsExactlyInAnyOrder(
                            List.of("min", "max"),
                            List.of("name"),
                            List.of("name", "reserve", "max", "timeout", "targetWait"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,type=Other", "a:b", "*", "what?", "say \"hi\"", "back\\", "two\nlines", "заказы 池"})
    void anyNameIsSafe(String name) {
        try (Pool<Object> pool = pool(name)) {
            ObjectName objectName = PoolMBeans.register(pool).name();
            assertThat(objectName.getKeyPropertyList()).containsOnlyKeys("type", "name");
            assertThat(ObjectName.unquote(objectName.getKeyProperty("name"))).isEqualTo(name);
            assertThat(proxy(objectName).getName()).isEqualTo(name);
        }
    }

    @Test
    void poolsOfOneNameKeepTheirOwnBeans() {
        try (Pool<Object> second = pool("jmx-twin")) {
            ObjectName firstName;
            ObjectName secondName;
            try (Pool<Object> first = pool("jmx-twin")) {
                firstName = PoolMBeans.register(first).name();
                secondName = PoolMBeans.register(second).name();
                proxy(secondName).resize(0, 7);
                assertThat(first.stats().maxSize()).isEqualTo(3);
            }
            assertThat(SERVER.isRegistered(firstName)).isFalse();
            assertThat(proxy(secondName).getMaxSize()).isEqualTo(7);
        }
    }

    @Test
    void closingAgainSparesTheNextOwnerOfTheName() {
        try (Pool<Object> second = pool("jmx-heir")) {
            PoolMBeans.Registration heir;
            try (Pool<Object> first = pool("jmx-heir")) {
                PoolMBeans.Registration old = PoolMBeans.register(first);
                old.close();
                heir = PoolMBeans.register(second);
                assertThat(heir.name()).isEqualTo(old.name());
                old.close();
            }
            assertThat(SERVER.isRegistered(heir.name())).isTrue();
        }
    }

    @Test
    void showsNoMessageOfAFailure() throws Exception {
        try (Pool<Object> pool = Pool.<Object>builder(() -> {
                    throw new IOException("cannot log in with hunter2");
                })
                .build()) {
            ObjectName name = PoolMBeans.register(pool).name();
            await().atMost(PATIENCE).until(() -> proxy(name).getLastFailure().equals("java.io.IOException"));
            for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(name).getAttributes()) {
                assertThat(SERVER.getAttribute(name, attribute.getName()))
                        .asString()
                        .doesNotContain("hunter2");
            }
        }
    }

    @Test
    void setsShowsAndRemovesAWorkload() throws Exception {
        String name = "a,b=\"*\" 池";
        try (Pool<Object> pool = pool("jmx-workloads")) {
            PoolMXBean bean = proxy(PoolMBeans.register(pool).name());
            assertThat(bean.getWorkloads()).isEmpty();

            bean.setWorkload(name, 1, 2, "5 min", "");
            try (Lease<Object> lease = pool.workload(name).acquire()) {
                WorkloadFigures figures = bean.getWorkloads().get(name);
                assertThat(figures).isEqualTo(new WorkloadFigures(1, 2, 1, 0, 1, 0, 0, 0, figures.totalWaitMillis()));
            }
            assertThat(pool.settings().show(PoolSettings.WORKLOADS))
                    .contains("{" + name + ": {max: 2, reserve: 1, timeout: 5min}}");
            bean.setWorkload(name, 0, 0, "", "20ms");
            assertThat(pool.settings().show(PoolSettings.WORKLOADS))
                    .contains("{" + name + ": {reserve: 0, target-wait: 20ms}}");

            // A remote console can read only the JDK's exceptions.
            assertThatThrownBy(() -> bean.setWorkload("web", 4, 0, "", ""))
                    .isExactlyInstanceOf(IllegalArgumentException.class)
                    .hasNoCause()
                    .hasMessageContaining("reserves");
            assertThatThrownBy(() -> bean.setWorkload("web", 0, 0, "5", "")).hasMessageStartingWith("timeout: ");

            bean.removeWorkload(name);
            assertThat(bean.getWorkloads()).isEmpty();
        }
    }
}
