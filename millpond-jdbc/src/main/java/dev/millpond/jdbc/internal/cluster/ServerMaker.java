package dev.millpond.jdbc.internal.cluster;

import dev.millpond.jdbc.internal.ConnectionPool;
import dev.millpond.jdbc.internal.session.Beans;
import dev.millpond.jdbc.internal.session.ConnectionSpec;
import dev.millpond.jdbc.internal.session.Membership;
import dev.millpond.jdbc.internal.session.ServerSession;
import dev.millpond.jdbc.internal.session.Source;
import dev.millpond.monitor.PoolListener;
import dev.millpond.monitor.SizeChange;
import dev.millpond.monitor.internal.Events;
import dev.millpond.monitor.internal.PoolRuntime;
import dev.millpond.monitor.internal.PoolSpec;
import dev.millpond.pool.PoolSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a data source's settings into servers, each with a pool and a probe. */
final class ServerMaker {
    private final PoolSpec template;
    private final long initializationFailTimeout;
    private final Cluster cluster;
    private final Relay relay;

    /** That of the start, so that later pools find the same driver, whichever thread lists their servers. */
    private final ClassLoader loader = Beans.contextLoader();

    /** Passes a pool's events on under the data source's name. The health and the close are the router's own. */
    private record Relay(Events events) implements PoolListener {
        @Override
        public void onResize(String pool, SizeChange change) {
            events.fire(listener -> listener.onResize(events.name(), change));
        }

        @Override
        public void onCreate(String pool, Duration took) {
            events.fire(listener -> listener.onCreate(events.name(), took));
        }

        @Override
        public void onCreateFailure(String pool, Throwable failure) {
            events.fire(listener -> listener.onCreateFailure(events.name(), failure));
        }

        @Override
        public void onDestroy(String pool, String reason) {
            events.fire(listener -> listener.onDestroy(events.name(), reason));
        }

        @Override
        public void onLeak(String pool, String thread, Duration held, StackTraceElement[] stack) {
            events.fire(listener -> listener.onLeak(events.name(), thread, held, stack));
        }
    }

    private record Member(Address address, Probe probe, Cluster cluster) implements Membership {
        @Override
        public ServerSession study(Connection raw) throws SQLException {
            probe.noteLogin();
            return address.replication().study(raw);
        }

        @Override
        public void noteRefusedWrite() {
            Server primary = cluster.routes().primaryServer();
            if (primary != null && primary.name.equals(address.name())) {
                cluster.doubt(primary);
            }
        }
    }

    ServerMaker(PoolSpec template, long initializationFailTimeout, PoolRuntime runtime, Cluster cluster) {
        this.template = new PoolSpec(
                template.name(),
                template.settings(),
                template.clock(),
                template.policy(),
                List.of(),
                template.helperFactory());
        this.initializationFailTimeout = initializationFailTimeout;
        this.cluster = cluster;
        this.relay = new Relay(runtime.events());
    }

    static void check(ConnectionSpec spec, ClassLoader loader) throws SQLException {
        for (Address address : Address.allOf(spec)) {
            Source.of(spec.withUrl(address.url()), loader);
        }
    }

    /** Returns the servers that the spec lists. It reconfigures those that stay, and starts the others suspended. */
    List<Server> serversFor(ConnectionSpec spec, List<Server> before) throws SQLException {
        PoolSettings.check(spec.settings());
        Thread thread = Thread.currentThread();
        ClassLoader callers = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return Router.isNeededFor(spec) ? listed(spec, before) : List.of(plain(spec, before.get(0)));
        } finally {
            thread.setContextClassLoader(callers);
        }
    }

    private Server plain(ConnectionSpec spec, Server first) throws SQLException {
        if (first.hasProbe()) {
            return new Server(template.name(), start(template.name(), spec, null), null, now());
        }
        first.pool.reconfigure(spec);
        return first;
    }

    private List<Server> listed(ConnectionSpec spec, List<Server> before) throws SQLException {
        check(spec, loader);
        List<Server> servers = new ArrayList<>();
        for (Address address : Address.allOf(spec)) {
            ConnectionSpec own = spec.withUrl(address.url());
            Server server = before.stream()
                    .filter(old -> old.hasProbe() && old.probe().asks(address))
                    .findFirst()
                    .orElse(null);
            if (server == null) {
                String name = template.name() + "/" + address.name();
                Probe probe = new Probe(name, address, own, template.clock());
                server =
                        new Server(address.name(), start(name, own, new Member(address, probe, cluster)), probe, now());
            } else {
                server.pool.reconfigure(own);
                server.probe().use(own);
            }
            server.fitPermits();
            servers.add(server);
        }
        return List.copyOf(servers);
    }

    Server adopt(ConnectionPool plain) {
        plain.control().addListener(relay);
        return new Server(template.name(), plain, null, now());
    }

    private ConnectionPool start(String name, ConnectionSpec spec, @Nullable Membership membership)
            throws SQLException {
        PoolSpec poolSpec = new PoolSpec(
                name, spec.settings(), template.clock(), template.policy(), List.of(relay), template.helperFactory());
        return new ConnectionPool(poolSpec, spec, initializationFailTimeout, true, membership);
    }

    private long now() {
        return template.clock().nanoTime();
    }
}
