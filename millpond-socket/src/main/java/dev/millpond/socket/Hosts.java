package dev.millpond.socket;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Chooses among several servers. It has no timer: a socket that is opened while a host is down is a stopgap, so the pool keeps
 * trying to replace one, and each such creation tries that host again.
 */
final class Hosts {
    private final List<Host> all;
    private final Race.Opener opener;

    /** How long an attempt that has lost may take. */
    private final long patienceNanos;

    /** The threads that wait for the losers of races. */
    private final Set<Thread> watchers = ConcurrentHashMap.newKeySet();

    Hosts(List<Endpoint> endpoints, Race.Opener opener, long patienceNanos) {
        this.patienceNanos = patienceNanos;
        this.all = endpoints.stream().map(Host::new).toList();
        this.opener = opener;
    }

    /** Opens a socket, if it can to the working host that has the fewest. */
    Connection open() throws Exception {
        // A host that comes back during the race has had no share in the choice, so the pool must ask once more.
        boolean anyWasDown = anyIsDown();
        Connection connection = start().finish(patienceNanos, this::watch);
        if (anyWasDown || anyIsDown()) {
            connection.markStopgap();
        }
        return connection;
    }

    private void watch(Runnable losers) {
        Thread watcher = Race.daemon("losers", () -> {
            try {
                losers.run();
            } finally {
                watchers.remove(Thread.currentThread());
            }
        });
        watchers.add(watcher);
        watcher.start();
    }

    /** Ends the attempts that have lost their races. */
    void endLosers() {
        watchers.forEach(Thread::interrupt);
    }

    private boolean anyIsDown() {
        return all.stream().anyMatch(Host::isDown);
    }

    /** Synchronized, so that creations that run side by side count each other's sockets. */
    private synchronized Race start() {
        List<Host> up = new ArrayList<>();
        List<Host> down = new ArrayList<>();
        Host favourite = null;
        for (Host host : all) {
            if (host.isDown()) {
                down.add(host);
            } else {
                up.add(host);
                favourite = favourite == null || host.sockets.get() < favourite.sockets.get() ? host : favourite;
            }
        }
        // An attempt that is under way may be about to be refused. It notes that before it ends, hence this order.
        List<Host> skipped = down.stream()
                .filter(host -> (!up.isEmpty() && host.attempts.get() > 0) || host.isResting())
                .toList();
        skipped = skipped.size() < all.size() ? skipped : List.of();
        down.removeAll(skipped);
        up.remove(favourite);
        return new Race(opener, favourite, down, up, skipped);
    }

    void closed(Connection connection) {
        all.stream()
                .filter(host -> host.endpoint.equals(connection.endpoint()))
                .forEach(host -> host.sockets.decrementAndGet());
    }
}
