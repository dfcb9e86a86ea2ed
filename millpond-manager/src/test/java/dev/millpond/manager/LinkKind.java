package dev.millpond.manager;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.kind.ResourceKind;
import dev.millpond.pool.PoolSettings;
import dev.millpond.pool.ResourceFactory;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** A kind as a user would add one. The address says how its links behave. */
public final class LinkKind extends ResourceKind<LinkKind.Link> {
    static final Setting<String> ADDRESS = Setting.url("address", "Where to.").required();
    static final Setting<String> PASSWORD = Setting.secret("password", "The password.");
    static final Setting<List<String>> ROUTES = Setting.list("routes", "The ways there.");
    static final Set<Link> OPEN = ConcurrentHashMap.newKeySet();

    /** Addresses that cannot be reached for now. */
    static final Set<String> CUT = ConcurrentHashMap.newKeySet();

    static final class Link implements AutoCloseable {
        final String address;

        Link(String address) {
            this.address = address;
            OPEN.add(this);
        }

        boolean isOpen() {
            return OPEN.contains(this);
        }

        @Override
        public void close() {
            OPEN.remove(this);
        }
    }

    /** No constant, so that each reading of a file has a declaration of its own. */
    private final Setting<String> path;

    public LinkKind() {
        this(Setting.text("path", "", "What follows the address."));
    }

    private LinkKind(Setting<String> path) {
        super("link", Link.class, List.of(ADDRESS, PASSWORD, ROUTES, path));
        this.path = path;
    }

    @Override
    protected ResourceFactory<Link> factory(Settings settings, ClassLoader loader) {
        String address = settings.get(ADDRESS);
        if (address.equals("pathless") && settings.isSet(path)) {
            throw new IllegalArgumentException("this server takes no path");
        }
        return () -> {
            if (address.startsWith("down") || CUT.contains(address)) {
                throw new IOException("cannot reach " + address + " with "
                        + settings.find(PASSWORD).orElse("no login"));
            }
            if (address.equals("hung")) {
                new CountDownLatch(1).await();
            }
            return new Link(address + settings.get(path));
        };
    }

    @Override
    public void survey(Settings settings, ClassLoader loader, Consumer<String> findings) throws Exception {
        if (settings.get(ADDRESS).equals("timed")) {
            findings.accept("has " + settings.get(PoolSettings.ACQUIRE_TIMEOUT).toSeconds() + " s, a ping "
                    + settings.get(PoolSettings.VALIDATION_TIMEOUT).toSeconds() + " s");
        }
        super.survey(settings, loader, findings);
    }

    /** Asked when a pool starts or changes but not when settings are checked, so it can fail as late as possible. */
    @Override
    protected Class<? extends Link> resourceType(Settings settings, ClassLoader loader) {
        if (settings.get(ADDRESS).equals("unstartable")) {
            throw new IllegalStateException("cannot start");
        }
        return Link.class;
    }

    @Override
    protected boolean needsRenewal(Settings before, Settings after) {
        if (after.get(ADDRESS).equals("unchangeable")) {
            throw new IllegalStateException("cannot change");
        }
        return super.needsRenewal(before, after);
    }
}
