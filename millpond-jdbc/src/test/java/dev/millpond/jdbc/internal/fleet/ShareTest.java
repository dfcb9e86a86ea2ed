package dev.millpond.jdbc.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One member's decisions. The benchmarks' SimulatedFleetTest runs whole fleets. */
class ShareTest {
    private static final long SECOND = 1_000_000_000;
    private static final int FLOOR = 2;
    private static final long SELF = 100;

    private final Share share = new Share(0);
    private long now = -1_000 * SECOND;
    private int strangers;

    @BeforeEach
    void joinLongAgo() {
        share.joined(30, now);
        now += 10 * SECOND;
    }

    private static Roll.Row busy(long id, int has) {
        return new Roll.Row(id, 0, new Entry(30, FLOOR, 40, has));
    }

    /** Reads a server on which this member is busy, and returns what it is allowed. */
    private int allowedAfter(int has, Roll.Row... others) {
        var unused = read(has, others);
        return share.allowed(FLOOR);
    }

    private Share.Division read(int has, Roll.Row... others) {
        List<Roll.Row> rows = new ArrayList<>(List.of(others));
        rows.add(busy(SELF, has));
        int sessions =
                strangers + rows.stream().mapToInt(row -> row.entry().has() + 1).sum();
        return share.read(new Roll(sessions, rows), SELF, has, has, now += share.pause());
    }

    @Test
    void aNewcomerHasItsFloorAndThenHalfTheBudgetForOneExpiry() {
        assertThat(share.allowed(FLOOR)).isEqualTo(FLOOR);
        share.joined(30, now);
        assertThat(allowedAfter(2)).isEqualTo(15);
        now += share.expiry();
        assertThat(allowedAfter(15)).isEqualTo(29);
    }

    @Test
    void theFirstBackAfterARestartKeepsToItsLastShareForOneExpiry() {
        assertThat(allowedAfter(6, busy(1, 7), busy(2, 7), busy(3, 6))).isEqualTo(6);
        share.missed();
        assertThat(share.allowed(FLOOR)).isEqualTo(6);

        share.joined(30, now);
        assertThat(allowedAfter(1)).isEqualTo(6);
        now += share.expiry();
        assertThat(allowedAfter(6)).isEqualTo(29);
    }

    @Test
    void aMemberGrowsOnlyIntoWhatIsFreeAndSplitsThat() {
        assertThat(allowedAfter(2, busy(1, 23), busy(2, 2))).isEqualTo(2);
        assertThat(allowedAfter(2, busy(1, 17), busy(2, 2))).isEqualTo(5);
        assertThat(allowedAfter(5, busy(1, 9), busy(2, 5))).isEqualTo(9);
    }

    @Test
    void aLoginInFlightIsNeitherClosedNorTakenForAFreePlace() {
        List<Roll.Row> rows = List.of(busy(1, 24), busy(SELF, 3));
        var unused = share.read(new Roll(28, rows), SELF, 2, 3, now);
        assertThat(share.allowed(FLOOR)).isEqualTo(4);
        unused = share.read(new Roll(30, rows), SELF, 3, 4, now);
        assertThat(share.allowed(FLOOR)).isEqualTo(4);
    }

    @Test
    void aMemberWithinItsShareDoesNotShrinkForOneThatIsSlowTo() {
        assertThat(allowedAfter(9, busy(1, 20), busy(2, 2))).isEqualTo(9);
    }

    @Test
    void whatNobodyWantsIsThereForABurst() {
        Entry idle = new Entry(30, FLOOR, FLOOR, 1);
        var unused = share.read(
                new Roll(4, List.of(new Roll.Row(1, 0, idle), new Roll.Row(SELF, 0, idle))), SELF, 1, 1, now);
        assertThat(share.allowed(FLOOR)).isEqualTo(14);
    }

    @Test
    void theSessionsOfASilentMemberCountButItsWishesDoNot() {
        Roll.Row frozen = new Roll.Row(1, share.expiry() + 1, new Entry(5, FLOOR, 40, 20));
        assertThat(read(2, frozen)).isEqualTo(new Share.Division(30, 1, 8, 21, 24));
    }

    @Test
    void aThawedMemberDoesNotGrowAndFallsToItsFloorIfItsSessionIsGone() {
        assertThat(allowedAfter(5)).isEqualTo(29);
        share.lapse(5);
        assertThat(share.allowed(FLOOR)).isEqualTo(5);
        share.missed();
        assertThat(share.allowed(FLOOR)).isEqualTo(FLOOR);
    }

    @Test
    void theSmallestBudgetWins() {
        Share.Division division = read(2, new Roll.Row(1, 0, new Entry(12, FLOOR, 40, 2)));
        assertThat(division.budget()).isEqualTo(12);
        assertThat(division.share()).isEqualTo(5);
    }

    @Test
    void onlyStrangersThatStayTakeFromTheShares() {
        List<Integer> shares = new ArrayList<>();
        for (int seen : new int[] {0, 4, 4, 4, 0, 4, 4, 4, 4, 0, 4, 4, 0}) {
            strangers = seen;
            shares.add(read(20).share());
        }
        assertThat(shares).containsExactly(29, 29, 29, 29, 29, 29, 29, 29, 25, 25, 25, 25, 29);
    }

    @Test
    void aLargeFleetReadsNoMoreOftenThanOneOf25() {
        var unused = read(
                2, IntStream.range(1_000, 1_999).mapToObj(id -> busy(id, 2)).toArray(Roll.Row[]::new));
        assertThat(share.pause()).isEqualTo(20 * SECOND);
    }
}
