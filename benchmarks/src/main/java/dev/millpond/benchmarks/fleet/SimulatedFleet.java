package dev.millpond.benchmarks.fleet;

import dev.millpond.jdbc.internal.fleet.Entry;
import dev.millpond.jdbc.internal.fleet.Roll;
import dev.millpond.jdbc.internal.fleet.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Members that decide with the real code, on a simulated server and clock. Their pools take a random time over each connection. */
final class SimulatedFleet {
    static final int FLOOR = 2;

    private static final long SECOND = 1_000_000_000;
    private static final long TICK = SECOND / 100;

    final class Member {
        private final Share share = new Share(0);
        int wants;
        int size;

        /** Whether its process stands still. */
        boolean frozen;

        // Its coordinating session; with no entry it has none.
        private long id;
        private @Nullable Entry entry;
        private long readAt;
        private long dueAt = now + random.nextLong(SECOND / 2);

        private void tick() {
            int goal = Math.min(wants, share.allowed(FLOOR));
            if (size != goal && random.nextInt(3) == 0) {
                logins += size < goal ? 1 : 0;
                size += Integer.signum(goal - size);
            }
            if (now >= dueAt) {
                read();
            }
        }

        private void read() {
            if (entry == null) {
                id = random.nextLong();
                share.joined(budget, now);
            }
            entry = new Entry(budget, FLOOR, wants, size);
            readAt = now;
            Roll roll = roll();
            var unused = share.read(roll, id, size, size, now);
            dueAt = now + share.pause();
            readings++;
            sessionsRead += roll.sessions();
        }
    }

    final List<Member> members = new ArrayList<>();

    /** Sessions of the same user that belong to no member. */
    int strangers;

    long readings;
    long sessionsRead;
    long logins;

    private final int budget;
    private final Random random;
    private long now;

    SimulatedFleet(int budget, long seed) {
        this.budget = budget;
        this.random = new Random(seed);
    }

    Member join(int wants) {
        Member member = new Member();
        member.wants = wants;
        members.add(member);
        return member;
    }

    /** Ends every session. The members come back at random times within two seconds. */
    void restartServer() {
        for (Member member : members) {
            member.entry = null;
            member.size = 0;
            member.dueAt = now + random.nextLong(2 * SECOND);
        }
    }

    int sessions() {
        return strangers
                + members.stream()
                        .mapToInt(member -> member.size + (member.entry == null ? 0 : 1))
                        .sum();
    }

    IntStream sizes() {
        return members.stream().mapToInt(member -> member.size);
    }

    private Roll roll() {
        List<Roll.Row> rows = new ArrayList<>();
        for (Member member : members) {
            if (member.entry != null) {
                rows.add(new Roll.Row(member.id, now - member.readAt, member.entry));
            }
        }
        return new Roll(sessions(), rows);
    }

    /** Runs for a time, and returns the most sessions that the server had in it. */
    int run(double seconds) {
        int most = 0;
        for (long end = now + (long) (seconds * SECOND); now < end; now += TICK) {
            for (Member member : members) {
                if (!member.frozen) {
                    member.tick();
                }
            }
            most = Math.max(most, sessions());
        }
        return most;
    }

    /** Runs until busy members are even, and returns the seconds that took, or NaN after ten minutes. */
    double runUntilEven() {
        for (long start = now; now - start < 600 * SECOND; run(0.1)) {
            if (Settling.isEven(sizes(), budget - strangers)) {
                return (now - start) / 1e9;
            }
        }
        return Double.NaN;
    }

    /**
     * What a settled fleet of busy members costs each second, and how long it takes over one more.
     *
     * @param sessionsRead the sum over all readings of the sessions that each saw, which the server's work follows
     */
    record Cost(long readings, long sessionsRead, double joinSeconds) {}

    static Cost costOf(int count) {
        SimulatedFleet fleet = new SimulatedFleet(count * Crowd.EACH, count);
        for (int i = 1; i < count; i++) {
            fleet.join(2 * Crowd.EACH);
        }
        fleet.runUntilEven();
        fleet.join(2 * Crowd.EACH);
        double join = fleet.runUntilEven();
        fleet.readings = fleet.sessionsRead = 0;
        fleet.run(20);
        return new Cost(fleet.readings / 20, fleet.sessionsRead / 20, join);
    }
}
