package dev.millpond.jdbc.internal.fleet;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.ToIntFunction;

/** Turns one member's readings of the server into the size that its pool may have. It does no I/O. Not thread-safe. */
public final class Share {
    /**
     * An entry is older than the count of sessions beside it, so while pools change size the two disagree. The count of strangers
     * rises when this many readings in a row say so, and falls when two of them do.
     */
    private static final int READINGS_OF_STRANGERS = 4;

    /**
     * What follows from a reading.
     *
     * @param budget the smallest among the members
     * @param share this member's part, which it may have once there is room
     * @param strangers sessions of the user that belong to no member
     * @param needed the least budget that has room for all floors
     */
    public record Division(int budget, int members, int share, int strangers, int needed) {}

    private enum Standing {
        /** The member has no share yet. */
        NEW,
        /** The others have seen its entry, so its share stays its own while it is out of contact. */
        HELD,
        /** It was away for so long that the others may have taken its share. */
        LAPSED
    }

    private final Deque<Integer> strangersSeen = new ArrayDeque<>();
    private Standing standing = Standing.NEW;
    private int strangers;
    private int allowed;
    private long pause = Roll.LEAST_PAUSE;

    // For one expiry after a login the others may not be back yet, so the pool stays under a ceiling.
    private long joinedAt;
    private int ceiling;

    /** Lets the pool keep what it has until the first reading. */
    public Share(int has) {
        allowed = has;
    }

    /** Returns the size that the pool may have. */
    public int allowed(int floor) {
        return Math.max(floor, allowed);
    }

    /** Tells whether the member has a share that the others know of. */
    boolean isHeld() {
        return standing == Standing.HELD;
    }

    /** Returns the time until the next reading. */
    public long pause() {
        return pause;
    }

    /** Returns the silence after which the others no longer count this member. */
    public long expiry() {
        return Roll.PAUSES_TO_EXPIRY * pause;
    }

    /** Notes a new coordinating session. The server may just have restarted. */
    public void joined(int budget, long now) {
        joinedAt = now;
        ceiling = standing == Standing.HELD ? allowed : Math.max(allowed, budget / 2);
        strangersSeen.clear();
    }

    /** Notes that the member was frozen, or holds no connection. It does not grow before its next reading. */
    public void lapse(int has) {
        standing = Standing.LAPSED;
        allowed = Math.min(allowed, has);
    }

    /** Notes a reading that failed. */
    public void missed() {
        if (standing == Standing.LAPSED) {
            allowed = 0; // Its session is gone, so the server may have ended its others too.
        }
    }

    /** Gives up a connection, whose place the coordinating one needs. */
    void makeRoom(int has) {
        allowed = Math.min(allowed, has - 1);
    }

    /**
     * Takes a reading.
     *
     * @param self this member's row, which must be among the live ones
     * @param counted the connections that its pool had open before the reading, which the server has surely counted
     * @param has the connections that its pool has by now, or is opening
     */
    public Division read(Roll roll, long self, int counted, int has, long now) {
        List<Roll.Row> live = roll.live();
        int me = live.stream().map(Roll.Row::id).toList().indexOf(self);
        int members = live.size();
        int budget = Arrays.stream(column(live, Entry::budget)).min().orElseThrow();
        int[] floors = column(live, Entry::floor);
        int[] holdings = column(live, Entry::has);
        holdings[me] = counted;
        countStrangers(roll.sessions() - members - MaxMin.sum(holdings));

        int total = budget - members - strangers;
        int[] anyAmount = new int[members];
        Arrays.fill(anyAmount, Entry.MOST_SHARE);
        // What nobody wants is divided too, so that a burst finds room without a reading.
        int[] shares = MaxMin.divide(total, MaxMin.divide(total, floors, column(live, Entry::wants)), anyAmount);

        // Members split the room to grow as they split the budget. Those that have just grown into it still show their
        // old size.
        int free = Math.max(0, budget - roll.sessions());
        int room = Math.max(free, total - MaxMin.sum(holdings));
        int[] kept = new int[members];
        Arrays.setAll(kept, i -> Math.min(holdings[i], shares[i]));
        int grown = Math.min(counted + free, MaxMin.divide(MaxMin.sum(kept) + room, kept, shares)[me]);
        allowed = Math.max(Math.min(has, shares[me]), grown);

        pause = roll.pause();
        if (now - joinedAt < expiry()) {
            allowed = Math.min(allowed, ceiling);
        }
        standing = Standing.HELD;
        return new Division(budget, members, shares[me], strangers, MaxMin.sum(floors) + members + strangers);
    }

    private static int[] column(List<Roll.Row> rows, ToIntFunction<Entry> field) {
        return rows.stream().map(Roll.Row::entry).mapToInt(field).toArray();
    }

    private void countStrangers(int seen) {
        strangersSeen.addLast(Math.max(0, seen));
        if (strangersSeen.size() > READINGS_OF_STRANGERS) {
            strangersSeen.removeFirst();
        }
        List<Integer> sorted = strangersSeen.stream().sorted().toList();
        strangers = Math.max(sorted.get(0), Math.min(strangers, sorted.get(Math.min(1, sorted.size() - 1))));
    }
}
