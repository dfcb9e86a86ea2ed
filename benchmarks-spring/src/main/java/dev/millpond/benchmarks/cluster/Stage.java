package dev.millpond.benchmarks.cluster;

import dev.millpond.benchmarks.cluster.Requests.Request;
import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.testkit.DatabaseEngine;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One drill's data source, warm and under steady traffic. */
final class Stage implements AutoCloseable {
    static final int READS_A_SECOND = 50;
    static final int WRITES_A_SECOND = 20;

    /** The time of something that did not happen while the drill watched. */
    static final double NEVER = Double.POSITIVE_INFINITY;

    final Servers servers;
    final Subject subject;
    final Shop shop;
    final Requests reads;
    final Requests writes;

    /** The standby that has served most reads, so that a fault there is felt. */
    final DatabaseEngine replica;

    Stage(Contender contender, Servers servers, Subject.Layout layout) throws InterruptedException {
        this.servers = servers;
        subject = new Subject(contender, servers, layout);
        shop = new Shop(servers.vendor, subject.source);
        shop.write();
        shop.readNewest();
        reads = new Requests(READS_A_SECOND, shop::readNewest);
        writes = new Requests(WRITES_A_SECOND, shop::write);
        long warm = awaitCalmSecond();
        replica = Collections.max(
                servers.standbys(),
                Comparator.comparingLong(standby -> on(standby, reads, warm).count()));
        if (on(replica, reads, warm).findAny().isEmpty()) {
            throw new IllegalStateException("No replica serves reads before the drill");
        }
    }

    /** Cold code and logins leave a backlog, which a drill would take for its fault's. Returns when that second began. */
    private long awaitCalmSecond() throws InterruptedException {
        Thread.sleep(500);
        for (int tries = 0; tries < 30; tries++) {
            long began = System.nanoTime();
            Thread.sleep(1000);
            if (all(began).noneMatch(Request::isSlow)) {
                return began;
            }
        }
        throw new IllegalStateException("Requests are slow before any fault; is the machine busy?");
    }

    static Stream<Request> on(DatabaseEngine server, Requests requests, long since) {
        return requests.since(since).filter(request -> request.ranOn(server));
    }

    /** Returns the seconds from a time until the replica serves a new read, not one whose answer was held back. */
    double awaitReturn(long since) throws InterruptedException {
        return awaitFirst(() -> on(replica, reads, since).filter(read -> read.started() - since > 0), since);
    }

    double awaitWriteOn(DatabaseEngine server, long since) throws InterruptedException {
        return awaitFirst(() -> on(server, writes, since), since);
    }

    private static double awaitFirst(Supplier<Stream<Request>> served, long since) throws InterruptedException {
        for (long began = System.nanoTime(); System.nanoTime() - began < 5e9; Thread.sleep(50)) {
            Optional<Long> first = served.get().map(Request::ended).min(Long::compare);
            if (first.isPresent()) {
                return (first.get() - since) / 1e9;
            }
        }
        return NEVER;
    }

    /** Returns the seconds from a time until the last of some requests began; never, if that was in the last second. */
    static double lastOf(Stream<Request> requests, long since) {
        long last = requests.mapToLong(Request::started).reduce(since, Math::max);
        return System.nanoTime() - last < 1e9 ? NEVER : (last - since) / 1e9;
    }

    Stream<Request> all(long since) {
        return Stream.concat(reads.since(since), writes.since(since));
    }

    long failed(long since) {
        return all(since).filter(Request::failed).count();
    }

    @Override
    public void close() {
        reads.close();
        writes.close();
        subject.close();
    }
}
