import org.jspecify.annotations.NullMarked;

/** Resource pools, thread pools and the monitor that sizes and heals them. */
@NullMarked
@SuppressWarnings("module") // The modules that may see the internals are built after this one.
module dev.millpond.core {
    requires transitive java.management;
    requires static com.google.errorprone.annotations;
    requires static org.jspecify;

    exports dev.millpond.config;
    exports dev.millpond.config.internal to
            dev.millpond.corba,
            dev.millpond.jdbc,
            dev.millpond.manager,
            dev.millpond.socket,
            dev.millpond.tuxedo;
    exports dev.millpond.jmx;
    exports dev.millpond.kind;
    exports dev.millpond.monitor;
    exports dev.millpond.pool;
    exports dev.millpond.thread;
    exports dev.millpond.monitor.internal to
            dev.millpond.commons,
            dev.millpond.jdbc,
            dev.millpond.manager,
            dev.millpond.micrometer,
            dev.millpond.opentelemetry,
            dev.millpond.socket,
            dev.millpond.testkit;
    exports dev.millpond.pool.internal.slot to
            dev.millpond.jdbc,
            dev.millpond.manager;
    exports dev.millpond.pool.internal to
            dev.millpond.jdbc,
            dev.millpond.manager;
    exports dev.millpond.thread.internal to
            dev.millpond.manager;

    uses dev.millpond.monitor.internal.TracingAgent.Publisher;
}
