package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.pool.internal.state.Budget.Need;
import dev.millpond.pool.internal.state.Budget.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private static final long MILLIS = 1_000_000;
    private static final long SECOND = 1000 * MILLIS;

    private final Budget<Key> budget = new Budget<>(0);
    private long now;
    private int keysSearched;

    private final class Key implements Budget.Member<Key> {
        final Budget.Account<Key> account = new Budget.Account<>(this);
        Need need;
        long waited;
        long idle = -1;
        boolean idleIsReserved;
        boolean lacksReserve;

        Key(Need need, int places) {
            wants(need, places);
        }

        void wants(Need next, int places) {
            need = next;
            waited = next == Need.NONE ? -1 : 0;
            budget.update(this, new Standing(next, places, 0, 0, 0, 0));
        }

        @Override
        public Budget.Account<Key> account() {
            return account;
        }

        @Override
        public long waitedNanos(long now) {
            return waited;
        }

        @Override
        public long idleNanos(boolean evenReserved, long now) {
            keysSearched++;
            return idleIsReserved && !evenReserved ? -1 : idle;
        }

        @Override
        public boolean lacksReserve() {
            return lacksReserve;
        }
    }

    private void total(int max) {
        budget.configure(max, SECOND);
    }

    private List<Key> keys(int count, Need need, int places) {
        return Stream.generate(() -> new Key(need, places)).limit(count).toList();
    }

    /** Returns the keys that get a place, each of which starts a creation. */
    private List<Key> grantAll() {
        List<Key> granted = new ArrayList<>();
        for (Key key; (key = budget.grant(now)) != null; ) {
            budget.update(
                    key,
                    new Standing(Need.NONE, 1, 0, key.need == Need.NEW ? 1 : 0, key.need == Need.PROBE ? 1 : 0, 0));
            granted.add(key);
        }
        return granted;
    }

    /** Ticks a key that wants a place, and returns the key whose idle resource must then go, or null. */
    private Key donorFor(Key taker) {
        budget.tick(taker);
        Budget.Search<Key> search = budget.search(now);
        return search == null ? null : search.donor();
    }

    @Test
    void keysWithNothingComeFirstAndAmongThoseTheLongerWait() {
        total(100);
        Key spare = new Key(Need.SPARE, 1);
        Key failing = new Key(Need.PROBE, 0);
        Key growing = new Key(Need.MORE, 1);
        List<Key> known = keys(2, Need.FIRST, 0);
        Key fresh = new Key(Need.NEW, 0);
        known.get(0).waited = 3;
        fresh.waited = 2;
        known.get(1).waited = 1;

        assertThat(grantAll()).containsExactly(known.get(0), fresh, known.get(1), growing, failing, spare);
    }

    @Test
    void newKeysLeaveHalfOfTheCallsToKeysThatWork() {
        total(1000);
        keys(200, Need.NEW, 0);

        assertThat(grantAll()).hasSize(CallQueue.MOST_RUNNING / 2);
    }

    @Test
    void newKeysPastTheirShareTakeOnlyColdResources() {
        total(8);
        Key owner = new Key(Need.NONE, 7);
        owner.idle = 99 * MILLIS;
        Key second = keys(2, Need.NEW, 0).get(1);
        assertThat(grantAll()).hasSize(1);

        assertThat(donorFor(second)).isNull();
        owner.idle = 100 * MILLIS;
        assertThat(donorFor(second)).isSameAs(owner);
    }

    @Test
    void failingKeysShareHalfOfTheFreePlaces() {
        total(20);
        keys(30, Need.PROBE, 0);

        assertThat(grantAll()).hasSize(10);
    }

    @Test
    void pastTheCapOnHungCreationsFailingKeysAreTriedOneAtATime() {
        total(100);
        budget.update(new Key(Need.NONE, 0), new Standing(Need.NONE, 0, 0, 0, 0, Budget.HUNG_CAP));
        keys(5, Need.PROBE, 0);

        assertThat(grantAll()).isEmpty();
        now += SECOND;
        assertThat(grantAll()).hasSize(1);
    }

    @Test
    void allFailingKeysTogetherTakeOneWorkingResourceInFiveSeconds() {
        total(2);
        Key owner = new Key(Need.NONE, 1);
        owner.idle = SECOND;
        List<Key> failing = keys(2, Need.PROBE, 0);
        now += 5 * SECOND;
        assertThat(grantAll()).containsExactly(failing.get(0));
        failing.get(0).wants(Need.NONE, 0);
        owner.wants(Need.NONE, 2);

        now += 5 * SECOND - 1;
        assertThat(donorFor(failing.get(1))).isNull();
        now += 1;
        assertThat(donorFor(failing.get(1))).isSameAs(owner);
    }

    @Test
    void aFailingKeyTakesNothingWhileAnotherAttemptMayHang() {
        total(16);
        Key owner = new Key(Need.NONE, 15);
        owner.idle = SECOND;
        Key second = keys(2, Need.PROBE, 0).get(1);
        assertThat(grantAll()).hasSize(1);

        now += 5 * SECOND;

        assertThat(donorFor(second)).isNull();
    }

    @Test
    void aFailingKeyThatCanStillServeTakesNothingAndHoldsUpNoneThatCannot() {
        total(3);
        Key owner = new Key(Need.NONE, 2);
        owner.idle = SECOND;
        Key serving = new Key(Need.PROBE, 1);
        now += 5 * SECOND;
        assertThat(donorFor(serving)).isNull();

        Key empty = new Key(Need.PROBE, 0);
        budget.tick(serving);

        assertThat(donorFor(empty)).isSameAs(owner);
    }

    @Test
    void busyKeysSettleOnEvenShares() {
        total(5);
        Key rich = new Key(Need.NONE, 4);
        Key poor = new Key(Need.MORE, 1);
        assertThat(budget.claimsReturned(rich, now)).isTrue();

        rich.wants(Need.NONE, 3);
        poor.wants(Need.MORE, 2);

        assertThat(budget.claimsReturned(rich, now)).isFalse();
    }

    @Test
    void aPoorKeyDoesNotWaitBehindOneThatHasItsShare() {
        total(6);
        Key rich = new Key(Need.MORE, 5);
        new Key(Need.MORE, 1);

        assertThat(donorFor(rich)).isNull();

        assertThat(budget.claimsReturned(rich, now)).isTrue();
    }

    @Test
    void aKeysLastResourceGoesToWhoeverHasWaitedLonger() {
        total(1);
        Key owner = new Key(Need.NONE, 1);
        Key taker = new Key(Need.FIRST, 0);
        owner.waited = 2;

        taker.waited = 1;
        assertThat(budget.claimsReturned(owner, now)).isFalse();
        taker.waited = 3;
        assertThat(budget.claimsReturned(owner, now)).isTrue();
    }

    @Test
    void aWarmResourceWithinItsKeysShareGoesOnlyForALongWait() {
        total(2);
        Key owner = new Key(Need.NONE, 1);
        owner.idle = MILLIS;
        Key taker = new Key(Need.MORE, 1);

        assertThat(donorFor(taker)).isNull();
        taker.waited = SECOND;
        assertThat(donorFor(taker)).isSameAs(owner);
    }

    @Test
    void aReserveGoesOnlyForAnotherReserveOrToAKeyWithNothing() {
        total(2);
        Key owner = new Key(Need.NONE, 1);
        owner.idle = SECOND;
        owner.idleIsReserved = true;
        Key taker = new Key(Need.MORE, 1);
        assertThat(donorFor(taker)).isNull();

        taker.lacksReserve = true;
        assertThat(donorFor(taker)).isSameAs(owner);

        taker.lacksReserve = false;
        assertThat(donorFor(new Key(Need.FIRST, 0))).isSameAs(owner);
    }

    @Test
    void aSearchLooksAtFewKeysAndGoesOnOnlyAfterAChangeOrATick() {
        total(101);
        Key last = keys(100, Need.NONE, 1).get(99);
        last.idle = SECOND;
        Key taker = new Key(Need.MORE, 1);

        assertThat(donorFor(taker)).isNull();
        assertThat(budget.search(now)).isNull();
        assertThat(keysSearched).isEqualTo(32);

        assertThat(donorFor(taker)).isNull();
        assertThat(donorFor(taker)).isNull();
        assertThat(donorFor(taker)).isSameAs(last);
    }
}
