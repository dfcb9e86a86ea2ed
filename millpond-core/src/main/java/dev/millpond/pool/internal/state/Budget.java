package dev.millpond.pool.internal.state;

import dev.millpond.monitor.internal.Chain;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Shares a keyed pool's total among its keys. It answers which key may create next, and whose idle resource must go to
 * make room; it changes no key.
 *
 * <p>Keys that have worked come first. A key that has never been tried may well hang, so only a small share of the total
 * goes to such keys at the cost of resources in use. Keys that are failing share up to half of the free
 * places; see {@link #PROBE_INTERVAL} for when there are none.
 */
final class Budget<M extends Budget.Member<M>> {
    /** What a key wants a place for. */
    enum Need {
        NONE,
        /** It has worked before, and is asked for its first resource, or for a workload's reserve. */
        FIRST,
        /** It has some, and is asked for more. */
        MORE,
        /** It has never been tried, and is asked for. */
        NEW,
        /** It is failing, and is asked for. */
        PROBE,
        /** Nobody is asking; it wants its minimum or a replacement. */
        SPARE
    }

    /** A key, as the budget sees it. */
    interface Member<M> {
        Account<M> account();

        /** Returns how long its first waiter has waited, or -1 if it has none. */
        long waitedNanos(long now);

        /** Returns how long its coldest idle resource has been idle, or -1 if it has none. */
        long idleNanos(boolean evenReserved, long now);

        /** Tells whether a workload waits for a resource of its reserve. */
        boolean lacksReserve();
    }

    /**
     * What a key has and wants, as it last told the budget.
     *
     * @param places its places
     * @param freeing those of them that a destruction is about to free
     * @param trying its creations in flight, if it has never been tried
     * @param probing its creations in flight, if it is failing
     * @param hung its creations that are abandoned
     */
    record Standing(Need need, int places, int freeing, int trying, int probing, int hung) {
        static final Standing EMPTY = new Standing(Need.NONE, 0, 0, 0, 0, 0);
    }

    /** The budget's notes on one key. */
    static final class Account<M> {
        private final Chain.Link<M> queued;
        private final Chain.Link<M> owning;
        private Standing standing = Standing.EMPTY;
        private long grantedAt;

        Account(M member) {
            queued = new Chain.Link<>(member);
            owning = new Chain.Link<>(member);
        }

        private int kept() {
            return standing.places - standing.freeing;
        }
    }

    /** Which resources of other keys may go for a place. */
    enum Reach {
        /** Cold ones, and those of a key with more than its share. */
        FAIR,
        COLD,
        NONE
    }

    /** The first {@code count} keys of a queue, which may be served now. */
    private record Tier<M>(Chain<M> queue, int count, Reach reach) {}

    /** With this many hung creations, only keys that have worked, and new keys with a waiter, start any at full speed. */
    static final int HUNG_CAP = 128;

    /** With this many, new keys slow down too. */
    private static final int HUNG_CAP_FOR_NEW_KEYS = 2 * HUNG_CAP;

    /** The most new keys tried at once, which leaves the others room in the {@link CallQueue}. */
    private static final int MOST_TRYING = CallQueue.MOST_RUNNING / 2;

    /** When keys that work fill the total, all failing keys together may take one place this often, or they could never recover. */
    private static final long PROBE_INTERVAL = 5 * Limits.SECOND;

    /** A resource that has been idle this long is cold. */
    private static final long COLD_NANOS = 100_000_000;

    /** How many keys one search for an idle resource looks at. The next search goes on from there. */
    private static final int SEARCHED = 32;

    final Chain<M> owners = new Chain<>();
    final Chain<M> first = new Chain<>();
    final Chain<M> more = new Chain<>();
    final Chain<M> untried = new Chain<>();
    final Chain<M> failing = new Chain<>();
    final Chain<M> spare = new Chain<>();

    private int max;
    private long patience;

    // The sums of all standings.
    private int places;
    private int freeing;
    private int trying;
    private int probing;
    private int hung;

    // When a failing key last got a place, and when a failing or new one did.
    private long lastProbeAt;
    private long lastUnprovenAt;

    /** Set by any change, and cleared by a search that finds nothing, so that busy keys do not search on every wait. */
    private boolean worthSearching;

    Budget(long now) {
        lastProbeAt = now;
        lastUnprovenAt = now;
    }

    void configure(int maxTotal, long patienceNanos) {
        max = maxTotal;
        patience = patienceNanos;
        worthSearching = true;
    }

    int max() {
        return max;
    }

    int places() {
        return places;
    }

    boolean hasRoom() {
        return places < max;
    }

    boolean hasTooManyHung() {
        return hung >= HUNG_CAP;
    }

    void update(M member, Standing next) {
        Account<M> account = member.account();
        Standing last = account.standing;
        places += next.places - last.places;
        freeing += next.freeing - last.freeing;
        trying += next.trying - last.trying;
        probing += next.probing - last.probing;
        hung += next.hung - last.hung;
        account.standing = next;
        worthSearching |= next.need != last.need || next.places != last.places || next.trying != last.trying;
        move(account.queued, queueOf(next.need));
        move(account.owning, next.places > 0 ? owners : null);
    }

    private void move(Chain.Link<M> link, @Nullable Chain<M> chain) {
        if (chain == null) {
            link.remove();
        } else if (link.chain() != chain) {
            chain.add(link);
        }
    }

    private @Nullable Chain<M> queueOf(Need need) {
        if (need == Need.FIRST || need == Need.MORE) {
            return need == Need.FIRST ? first : more;
        }
        return need == Need.NEW ? untried : need == Need.PROBE ? failing : need == Need.SPARE ? spare : null;
    }

    /** Allows another search if this key is first in its queue, since idle resources may have grown cold. */
    void tick(M member) {
        Chain<M> queue = member.account().queued.chain();
        worthSearching |= places - freeing > max || (queue != null && queue.first() == member);
        if (queue == failing && member.account().kept() > 0) {
            failing.add(member.account().queued); // To the back: failing keys with no resource need a place more.
        }
    }

    /** Returns the keys that want a place, in the order in which they get one. */
    private List<Tier<M>> tiers(long now) {
        if (first.size() + more.size() + untried.size() + failing.size() + spare.size() == 0) {
            return List.of();
        }
        // The most new keys that may be tried at once at the cost of resources in use.
        int share = Math.max(1, Math.min(MOST_TRYING / 2, max / 8));
        int tries = least(untried.size(), MOST_TRYING - trying, roomUnder(HUNG_CAP_FOR_NEW_KEYS, now));
        int triesInShare = Math.max(0, Math.min(tries, share - trying));
        int probeShare = Math.max(share, Math.min(MOST_TRYING / 2, (max - places + probing) / 2));
        int probes = least(failing.size(), probeShare - probing, roomUnder(HUNG_CAP, now));
        M probe = failing.first();
        boolean probeDue = probe != null
                && probe.account().kept() == 0
                && Math.min(now - lastProbeAt, now - probe.account().grantedAt) >= PROBE_INTERVAL;
        Tier<M> worked = new Tier<>(first, first.size(), Reach.FAIR);
        Tier<M> fresh = new Tier<>(untried, triesInShare, Reach.FAIR);
        boolean freshFirst = waited(untried.first(), now) > waited(first.first(), now);
        return List.of(
                new Tier<>(
                        failing, probeDue ? Math.min(1, probes) : 0, trying + probing == 0 ? Reach.FAIR : Reach.NONE),
                freshFirst ? fresh : worked,
                freshFirst ? worked : fresh,
                new Tier<>(more, more.size(), Reach.FAIR),
                new Tier<>(untried, tries - triesInShare, Reach.COLD),
                new Tier<>(failing, probes, Reach.NONE),
                new Tier<>(spare, spare.size(), Reach.NONE));
    }

    private static int least(int a, int b, int c) {
        return Math.max(0, Math.min(a, Math.min(b, c)));
    }

    private long waited(@Nullable M member, long now) {
        return member == null ? -1 : member.waitedNanos(now);
    }

    /** Returns how many new or failing keys may start a creation under this cap on hung ones; past it, one now and then. */
    private int roomUnder(int cap, long now) {
        if (hung < cap) {
            return cap - hung - trying - probing;
        }
        return trying + probing == 0 && now - lastUnprovenAt >= TimeLimits.probeInterval(hung - cap) ? 1 : 0;
    }

    /** Gives a free place to the next key, which must create at once and then update its standing. */
    @Nullable
    M grant(long now) {
        for (Tier<M> tier : hasRoom() ? tiers(now) : List.<Tier<M>>of()) {
            M member = tier.queue.first();
            if (member != null && tier.count > 0) {
                member.account().queued.remove();
                member.account().grantedAt = now;
                lastProbeAt = tier.queue == failing ? now : lastProbeAt;
                lastUnprovenAt = tier.queue == failing || tier.queue == untried ? now : lastUnprovenAt;
                return member;
            }
        }
        return null;
    }

    /** Returns the first tier that free places and destructions under way will not serve in full. */
    private @Nullable Tier<M> unserved(long now) {
        long coming = (long) max - places + freeing;
        for (Tier<M> tier : tiers(now)) {
            coming -= tier.count;
            if (coming < 0 && tier.count > 0 && tier.reach != Reach.NONE) {
                return tier;
            }
        }
        return null;
    }

    /** Tells whether a resource that has just come back to this key must go, though it is in steady use. */
    boolean claimsReturned(M owner, long now) {
        return places - freeing > max || mustGive(owner, unserved(now), now);
    }

    private boolean mustGive(M owner, @Nullable Tier<M> tier, long now) {
        M taker = tier == null || tier.reach != Reach.FAIR ? null : tier.queue.first();
        if (taker == null || taker == owner) {
            return false;
        }
        int owned = owner.account().kept();
        if (taker.account().kept() > 0) {
            return owned > taker.account().kept() + 1; // So busy keys settle on even shares, and do not trade places.
        }
        return owned > 1 || owner.waitedNanos(now) <= taker.waitedNanos(now);
    }

    /**
     * The result of a search for room.
     *
     * @param donor the key whose coldest idle resource must go
     * @param indebted if there is none, the keys that must give up the next resource to come back
     */
    record Search<M>(@Nullable M donor, List<M> indebted) {}

    /** Looks for an idle resource to destroy. Returns null if none is needed, or nothing has changed since the last time. */
    @Nullable
    Search<M> search(long now) {
        boolean surplus = places - freeing > max;
        Tier<M> tier = worthSearching ? unserved(now) : null;
        if (!worthSearching || (tier == null && !surplus)) {
            return null;
        }
        M taker = tier == null ? null : tier.queue.first();
        boolean urgent = surplus || (tier != null && tier.reach == Reach.FAIR && waited(taker, now) >= patience);
        boolean evenReserved =
                taker == null || taker.lacksReserve() || taker.account().kept() == 0;
        M donor = null;
        long coldest = -1;
        List<M> indebted = new ArrayList<>();
        for (int left = Math.min(SEARCHED, owners.size()); left > 0; left--) {
            M owner = Objects.requireNonNull(owners.first());
            owners.add(owner.account().owning);
            boolean owes = surplus || mustGive(owner, tier, now);
            long idle = owner == taker ? -1 : owner.idleNanos(evenReserved, now);
            if (idle > coldest && (urgent || owes || idle >= COLD_NANOS)) {
                donor = owner;
                coldest = idle;
            }
            if (owes) {
                indebted.add(owner);
            }
        }
        worthSearching = donor != null;
        if (donor == null && taker != null && taker == more.first()) {
            more.add(taker.account().queued); // It may have its share already; a poorer key must not wait behind it.
        }
        return new Search<>(donor, indebted);
    }
}
