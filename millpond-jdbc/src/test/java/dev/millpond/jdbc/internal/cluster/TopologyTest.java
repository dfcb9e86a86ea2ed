package dev.millpond.jdbc.internal.cluster;

import static dev.millpond.jdbc.ServerStats.State.DOWN;
import static dev.millpond.jdbc.ServerStats.State.DRAINED;
import static dev.millpond.jdbc.ServerStats.State.LAGGING;
import static dev.millpond.jdbc.ServerStats.State.REFUSED;
import static dev.millpond.jdbc.ServerStats.State.SERVING;
import static dev.millpond.jdbc.ServerStats.State.STARTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.jdbc.ServerStats.State;
import dev.millpond.jdbc.internal.cluster.Gtids.Gtid;
import java.net.ConnectException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class TopologyTest {
    private static final long MILLIS = 1_000_000;
    private static final long MAX_LAG = 2000 * MILLIS;

    private Topology topology;
    private long now;
    private long round;
    private View view;

    @BeforeEach
    void listThree() {
        topology = new Topology();
        topology.list(List.of("a", "b", "c"));
    }

    private static Report postgres(String identity, String cluster, boolean writable, long timeline, long lsn) {
        Lsn at = new Lsn(lsn);
        return new Report(identity, "shop", Set.of(cluster), writable, timeline, cluster + timeline, at, at, true);
    }

    /** Its {@code server_id} is 1 for a, 2 for b, and so on. */
    private static Report mariadb(String name, boolean writable, String applied, String logged) {
        List<Gtid> done = Gtid.parse(applied);
        return Replication.report(
                name, "shop", name.charAt(0) - 'a' + 1, 0, writable, true, done, done, Gtid.parse(logged));
    }

    private void says(String name, Report report) {
        round++;
        topology.answered(name, new Answer(report, round, round, now, now));
        pass(0);
    }

    private void primary(String name, long timeline, long lsn) {
        says(name, postgres(name, "ours", true, timeline, lsn));
    }

    private void standby(String name, long timeline, long lsn) {
        says(name, postgres(name, "ours", false, timeline, lsn));
    }

    private void writable(String name, String logged) {
        says(name, mariadb(name, true, "", logged));
    }

    private void readOnly(String name, String applied) {
        says(name, mariadb(name, false, applied, applied));
    }

    @Test
    void findsTwoServersWithOneServerId() {
        writable("a", "0-1-5");
        readOnly("b", "0-1-5");
        says("c", mariadb("b", false, "0-1-5", "0-1-5"));
        assertThat(topology.sharesServerIdWith("c"))
                .as("one server under two names")
                .isNull();

        says("c", mariadb("b2", false, "0-1-5", "0-1-5"));
        assertThat(topology.sharesServerIdWith("c")).isEqualTo("b");
        assertThat(topology.sharesServerIdWith("a")).isNull();
    }

    @Test
    void aReplicaThatServedBeforeThePrimaryAnsweredMustCatchUp() {
        standby("b", 1, 100);
        pass(1100);
        assertThat(standing("b").state()).isEqualTo(SERVING);

        primary("a", 1, 200);
        assertThat(standing("b").state()).isEqualTo(STARTING);
    }

    private void fails(String name) {
        topology.failed(name, Failure.of(new SQLException("failed", new ConnectException("Connection timed out"))));
        pass(0);
    }

    private void stops(String name) {
        topology.failed(name, Failure.of(new SQLException("failed", new ConnectException("Connection refused"))));
        pass(0);
    }

    private void pass(long millis) {
        now += millis * MILLIS;
        view = topology.decide(now, MAX_LAG);
    }

    private String primary() {
        return view.primary() == null ? "none" : view.primary().name();
    }

    private Standing standing(String name) {
        return view.servers().stream()
                .filter(server -> server.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private State state(String name) {
        return standing(name).state();
    }

    private void healthyPostgres() {
        primary("a", 1, 100);
        standby("b", 1, 100);
        standby("c", 1, 100);
    }

    private void healthyMariaDb() {
        writable("a", "0-1-100");
        readOnly("b", "0-1-100");
        readOnly("c", "0-1-100");
    }

    @Nested
    class Start {
        @Test
        void nothingIsDecidedUntilAllHaveAnswered() {
            primary("a", 1, 100);
            standby("c", 1, 100);
            assertThat(primary()).isEqualTo("none");
            assertThat(view.servers()).allMatch(server -> server.state() == STARTING);

            primary("b", 2, 150);
            assertThat(primary()).isEqualTo("b");
        }

        @Test
        void aSilentServerDelaysTheStartByOneSecondFromTheFirstAnswer() {
            List.of("a", "b", "c").forEach(name -> topology.waited(name, Topology.FIRST_SILENCE));
            pass(5000);
            primary("a", 1, 100);
            pass(999);
            assertThat(primary()).isEqualTo("none");
            pass(1);
            assertThat(primary()).isEqualTo("a");
            assertThat(state("b")).isEqualTo(DOWN);
        }

        @Test
        void aSlowFirstAnswerIsNoFaultWithinItsBound() {
            standby("b", 1, 100);
            standby("c", 1, 100);
            topology.waited("a", 4999 * MILLIS);
            pass(4999);
            assertThat(List.of(state("a"), state("b"))).containsExactly(STARTING, SERVING);
            assertThat(view.starting()).isTrue();

            topology.waited("a", 5000 * MILLIS);
            pass(1);
            assertThat(state("a")).isEqualTo(DOWN);
            assertThat(view.starting()).isFalse();
        }

        @Test
        void theFirstListedServerMayBeAReplica() {
            standby("a", 2, 100);
            standby("b", 2, 100);
            primary("c", 2, 100);
            assertThat(primary()).isEqualTo("c");
            assertThat(standing("a").servesReads()).isTrue();
        }

        @Test
        void theFirstListedServerMayBeDown() {
            fails("a");
            primary("b", 2, 100);
            standby("c", 2, 100);
            assertThat(primary()).isEqualTo("b");
        }

        @Test
        void withNoPrimaryTheReplicasThatCameFurthestServe() {
            fails("a");
            standby("b", 1, 100);
            standby("c", 1, 90);
            assertThat(view.whyNoPrimary()).isEqualTo("no server that answers takes writes");
            assertThat(state("b")).isEqualTo(SERVING);
            assertThat(state("c")).isEqualTo(LAGGING);
        }

        @Test
        void aStandbyOnALaterTimelineExposesAFormerPrimary() {
            primary("a", 1, 100);
            fails("b");
            standby("c", 2, 200);
            assertThat(primary()).isEqualTo("none");
            assertThat(view.whyNoPrimary()).startsWith("a takes writes, but a later primary has replaced it");
        }

        @Test
        void aReplicaWithALaterWritersTransactionsExposesAFormerPrimary() {
            writable("a", "0-1-100");
            fails("b");
            says("c", mariadb("c", false, "0-2-105", "0-1-100,0-2-105"));
            assertThat(view.whyNoPrimary()).contains("c has transactions of a later primary");
        }

        @Test
        void aReplicaWithTransactionsThatAFailoverLostDoesNotStopWrites() {
            fails("a");
            writable("b", "0-1-100");
            readOnly("c", "0-1-120");
            writable("b", "0-1-100");
            assertThat(primary()).isEqualTo("b");
            assertThat(state("c")).isEqualTo(REFUSED);
        }
    }

    @Nested
    class Lag {
        @Test
        void aReplicaOfAnIdlePrimaryStaysIn() {
            healthyPostgres();
            for (int minute = 0; minute < 10; minute++) {
                pass(60_000);
                healthyPostgres();
                assertThat(state("b")).isEqualTo(SERVING);
                assertThat(standing("b").progress().lag()).isZero();
            }
        }

        @Test
        void aReplicaLeavesAtItsFirstAnswerPastTheLimitAndReturnsByItself() {
            healthyPostgres();
            pass(60_000);
            primary("a", 1, 200);
            pass(2000);
            primary("a", 1, 300);
            standby("b", 1, 100);
            assertThat(state("b")).isEqualTo(SERVING);
            pass(1);
            standby("b", 1, 100);
            assertThat(state("b")).isEqualTo(LAGGING);
            assertThat(standing("b").progress().lag()).isEqualTo(2001 * MILLIS);

            standby("b", 1, 200);
            assertThat(state("b")).isEqualTo(SERVING);
        }

        @Test
        void theTimeSinceAReplicaWasAskedIsNoLag() {
            healthyPostgres();
            primary("a", 1, 200);
            pass(5000);
            assertThat(state("b")).isEqualTo(SERVING);
        }

        @Test
        void aReplicaThatIsBehindFromTheStartIsNotTakenToBeFresh() {
            primary("a", 1, 100);
            standby("b", 1, 50);
            standby("c", 1, 100);
            assertThat(state("b")).isEqualTo(STARTING);
            pass(2001);
            standby("b", 1, 60);
            assertThat(state("b")).isEqualTo(LAGGING);
        }

        @Test
        void whatThePrimaryHasNotFlushedIsNoLagButCoversNoWrite() {
            healthyPostgres();
            long before = round;
            says("a", new Report("a", "shop", Set.of("ours"), true, 1, "ours1", new Lsn(180), new Lsn(100), true));
            pass(10_000);
            standby("b", 1, 100);
            assertThat(state("b")).isEqualTo(SERVING);
            assertThat(standing("b").progress().covered()).isLessThanOrEqualTo(before);
        }

        @Test
        void aReplicaCoversTheLastSampleThatItHasReached() {
            healthyPostgres();
            primary("a", 1, 200);
            primary("a", 1, 200);
            long second = round;
            primary("a", 1, 300);
            standby("b", 1, 250);
            assertThat(standing("b").progress().covered()).isEqualTo(second);
        }

        @Test
        void replicasServeOnWhileThePrimaryIsDown() {
            healthyPostgres();
            fails("a");
            pass(60_000);
            standby("b", 1, 120);
            assertThat(state("b")).isEqualTo(SERVING);
            assertThat(primary()).as("its pool may still work").isEqualTo("a");
        }

        @Test
        void replicasAreOutWhileAPrimaryThatCannotBeAskedTakesWrites() {
            healthyPostgres();
            fails("a");
            topology.wroteUnseen();
            pass(2000);
            assertThat(state("b")).isEqualTo(SERVING);
            pass(1);
            assertThat(standing("b").why()).startsWith("its lag cannot be measured");
            assertThat(primary()).isEqualTo("a");

            primary("a", 1, 100);
            fails("a");
            pass(60_000);
            assertThat(state("b")).isEqualTo(SERVING);
        }

        @Test
        void theyServeAgainWhenThatPrimaryStops() {
            healthyPostgres();
            fails("a");
            topology.wroteUnseen();
            pass(60_000);
            stops("a");
            assertThat(state("b")).isEqualTo(SERVING);
        }

        @Test
        void silenceAndADrainTakeAReplicaOut() {
            healthyPostgres();
            topology.waited("b", Topology.SILENCE);
            topology.setDrained("c", true);
            pass(0);
            assertThat(List.of(state("b"), state("c"))).containsExactly(DOWN, DRAINED);

            topology.setDrained("c", false);
            standby("b", 1, 100);
            assertThat(List.of(state("b"), state("c"))).containsOnly(SERVING);
        }

        @Test
        void aLongHistoryStaysSmallAndNeverUnderstatesALag() {
            History history = new History();
            int samples = 100_000;
            for (long i = 1; i <= samples; i++) {
                history.add(new Answer(postgres("a", "ours", true, 1, i), i, i, i * 100, i * 100));
            }
            assertThat(history.size()).isLessThan(300);
            for (long behind = 1; behind < samples; behind += 1 + behind / 10) {
                long at = samples - behind;
                History.Progress progress =
                        history.progressOf(new Answer(postgres("b", "ours", false, 1, at), 0, 0, samples * 100L, 0));
                long exact = (behind - 1) * 100;
                assertThat(progress.lag()).isBetween(exact, exact + exact / 16 + 100);
                assertThat(progress.covered()).isLessThanOrEqualTo(at);
            }
        }

        @Test
        void aPrimaryWithoutABinaryLogHasNoReplicas() {
            List<Gtid> applied = Gtid.parse("0-2-100");
            says("a", Replication.report("a", "shop", 1, 0, true, false, applied, applied, List.of()));
            readOnly("b", "0-2-100");
            fails("c");
            assertThat(primary()).isEqualTo("a");
            assertThat(standing("b").why()).isEqualTo("the primary keeps no binary log");
        }
    }

    @Nested
    class PostgresPromotion {
        @BeforeEach
        void start() {
            healthyPostgres();
        }

        @Test
        void theLaterTimelineWinsWhileTheOldPrimaryStillTakesWrites() {
            primary("b", 2, 148);
            primary("a", 1, 9000);
            assertThat(primary()).isEqualTo("b");
            assertThat(standing("a").why()).isEqualTo("it takes writes, but b has replaced it");
        }

        @Test
        void anOldPrimaryThatComesBackGetsNothingWhileItsSuccessorIsDown() {
            fails("a");
            primary("b", 2, 148);
            fails("b");
            primary("a", 1, 100);
            assertThat(primary()).isEqualTo("b");
            assertThat(state("a")).isEqualTo(REFUSED);
        }

        @Test
        void takingTheSuccessorOffTheListGoesBack() {
            primary("b", 2, 148);
            topology.list(List.of("a", "c"));
            pass(0);
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void twoPromotionsToOneTimelineLeaveNoPrimary() {
            fails("a");
            primary("b", 2, 148);
            primary("c", 2, 148);
            assertThat(view.whyNoPrimary()).startsWith("b and c all take writes");
        }

        @Test
        void aCopyThatStartedAsAPrimaryGetsNoWritesWhenTheRealOneStalls() {
            primary("b", 1, 100);
            primary("a", 1, 200);
            topology.waited("a", Topology.SILENCE);
            primary("b", 1, 100);
            assertThat(primary()).isEqualTo("none");
        }

        @Test
        void aDeposedPrimaryIsNotTakenBackForItsHigherNumbers() {
            fails("a");
            primary("b", 2, 148);
            primary("a", 1, 9000);
            says("b", postgres("b again", "ours", false, 1, 100));
            assertThat(primary()).isEqualTo("none");
        }

        @Test
        void aFormerPrimaryCanBePromotedAgain() {
            fails("a");
            primary("b", 2, 148);
            fails("b");
            primary("a", 3, 500);
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void aFollowerOfTheOldPrimaryStaysOutThoughItKeepsStep() {
            for (long lsn = 200; lsn < 2000; lsn += 100) {
                primary("b", 2, lsn + 48);
                primary("a", 1, lsn);
                standby("c", 1, lsn);
                assertThat(state("c")).isNotEqualTo(SERVING);
            }
        }

        @Test
        void aStandbyLeftAtTheEndOfTheOldTimelineStaysOut() {
            fails("a");
            standby("c", 1, 400);
            for (long lsn = 148; lsn < 1000; lsn += 100) {
                primary("b", 2, lsn);
                standby("c", 1, 400);
                assertThat(state("c")).isNotEqualTo(SERVING);
            }
        }

        @Test
        void whatTheOldPrimarySentBeforeItDiedProvesNothing() {
            primary("b", 2, 1000);
            standby("c", 1, 200);
            primary("a", 1, 200);
            fails("a");
            standby("c", 1, 300);
            standby("c", 1, 300);
            assertThat(standing("c").why()).isEqualTo("it has not shown that it follows timeline 2");
        }

        @Test
        void aStandbyThatStandsWhereTheNewPrimaryDoesIsBackBeforeItShowsTheTimeline() {
            fails("a");
            primary("b", 2, 148);
            assertThat(state("c")).isEqualTo(LAGGING);
            standby("c", 1, 148);
            assertThat(state("c")).isEqualTo(SERVING);
        }

        @Test
        void soIsOneThatReceivesWhatOnlyTheNewPrimaryHas() {
            for (long lsn = 200; lsn <= 500; lsn += 100) {
                primary("b", 2, lsn);
                standby("c", 1, lsn + 8);
                primary("a", 1, 100);
            }
            assertThat(state("c")).isEqualTo(SERVING);
        }

        @Test
        void aReplicaThatGetsAheadOfItsPrimaryIsRefused() {
            standby("b", 1, 500);
            assertThat(state("b")).as("the sample may be older").isEqualTo(SERVING);
            primary("a", 1, 400);
            assertThat(state("b")).isEqualTo(REFUSED);
        }

        @Test
        void aPrimaryThatLostItsLastCommitsIsMeasuredAfresh() {
            primary("a", 1, 900);
            says("a", postgres("a restarted", "ours", true, 1, 300));
            pass(10_000);
            standby("b", 1, 300);
            assertThat(state("b")).isEqualTo(SERVING);
        }

        @Test
        void aResumedPrimaryGetsNoWritesBeforeTheOthersHaveAnswered() {
            List.of("a", "b", "c").forEach(topology::resting);
            List.of("a", "b", "c").forEach(topology::resumed);
            primary("a", 1, 100);
            assertThat(primary()).isEqualTo("none");
            primary("b", 2, 148);
            standby("c", 1, 100);
            assertThat(primary()).isEqualTo("b");
        }
    }

    @Nested
    class MariaDbPromotion {
        @BeforeEach
        void start() {
            healthyMariaDb();
        }

        @Test
        void twoWritableServersLeaveNoPrimaryUntilOneStepsDown() {
            writable("b", "0-1-100");
            assertThat(view.whyNoPrimary()).startsWith("a and b all take writes");
            assertThat(state("c")).isEqualTo(SERVING);

            readOnly("a", "0-1-100");
            assertThat(primary()).isEqualTo("b");
        }

        @Test
        void aPromotionThatIsTakenBackLeavesTheOldPrimary() {
            writable("b", "0-1-100");
            readOnly("b", "0-1-100");
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void aPromotedServerThatGoesSilentStillCounts() {
            writable("b", "0-1-100");
            fails("b");
            assertThat(view.whyNoPrimary()).startsWith("a and b all take writes");
        }

        private void bothTakeWrites() {
            writable("b", "0-1-100");
            writable("a", "0-1-105");
        }

        @Test
        void aStallDoesNotSettleWhichOfTwoIsThePrimary() {
            bothTakeWrites();
            topology.waited("a", Topology.SILENCE);
            writable("b", "0-1-100");
            assertThat(primary()).isEqualTo("none");
            fails("a");
            assertThat(primary()).isEqualTo("none");
            readOnly("b", "0-1-100");
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void aPromotionThatComesBeforeTheSilenceIsNoticedIsFollowed() {
            writable("b", "0-1-100");
            topology.waited("a", Topology.SILENCE);
            pass(0);
            assertThat(primary()).isEqualTo("b");
        }

        @Test
        void stoppingTheRivalSettlesItForGood() {
            bothTakeWrites();
            stops("b");
            assertThat(primary()).isEqualTo("a");
            writable("b", "0-1-100");
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void stoppingTheOldPrimarySettlesIt() {
            bothTakeWrites();
            stops("a");
            assertThat(primary()).isEqualTo("b");
        }

        @Test
        void drainingOneSettlesItButDrainingTheDataSourceDoesNot() {
            bothTakeWrites();
            topology.resting("a");
            pass(0);
            assertThat(primary()).isEqualTo("none");
            topology.setDrained("a", true);
            pass(0);
            assertThat(primary()).isEqualTo("b");
        }

        @Test
        void takingOneOffTheListSettlesIt() {
            bothTakeWrites();
            topology.list(List.of("a", "c"));
            pass(0);
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void aPrimaryWhoseLogIsResetKeepsTheWrites() {
            writable("a", "");
            assertThat(primary()).isEqualTo("a");
            assertThat(state("b")).isEqualTo(REFUSED);
        }

        @Test
        void aDeposedPrimaryGetsNothingWhateverBecomesOfItsSuccessor() {
            fails("a");
            writable("b", "0-1-100,0-2-105");
            writable("a", "0-1-110");
            assertThat(primary()).isEqualTo("b");
            fails("b");
            assertThat(primary()).isEqualTo("b");
            readOnly("b", "0-2-105");
            assertThat(primary()).isEqualTo("none");
        }

        @Test
        void aDeposedPrimaryReturnsOnceItHasAllAndItsSuccessorStepsDown() {
            fails("a");
            writable("b", "0-1-100,0-2-105");
            says("a", mariadb("a", true, "0-2-105", "0-1-100"));
            fails("b");
            assertThat(primary()).isEqualTo("b");
            readOnly("b", "0-2-105");
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void aDeposedPrimaryThatWasReadOnlyCanBePromoted() {
            fails("a");
            writable("b", "0-1-100,0-2-105");
            readOnly("a", "0-1-100");
            fails("b");
            writable("a", "0-1-100");
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void higherNumbersFromTheOldPrimaryCoverNoWriteToTheNew() {
            fails("a");
            writable("b", "0-1-100");
            long before = round;
            writable("b", "0-1-100,0-2-101");
            readOnly("c", "0-1-120");
            assertThat(standing("c").progress().covered()).isEqualTo(before);
            writable("b", "0-1-100,0-2-101");
            assertThat(state("c")).isEqualTo(REFUSED);
        }

        @Test
        void aReplicaThatHasMovedOnToTheNewWriterHasWhatCameBefore() {
            fails("a");
            writable("b", "0-1-100");
            says("c", mariadb("c", false, "0-2-101", "0-1-100,0-2-101"));
            assertThat(standing("c").progress().covered()).isEqualTo(round - 1);
        }

        /** Whatever is promoted, demoted or lost, a primary that was replaced unawares never gets writes again. */
        @Test
        void noOrderOfEventsReturnsWritesToAServerThatMissedSome() {
            List<String> names = List.of("a", "b", "c");
            int changes = 0;
            for (int seed = 0; seed < 300; seed++) {
                listThree();
                healthyMariaDb();
                writable("a", "0-1-101"); // Every primary has a transaction that the others miss.
                Random random = new Random(seed);
                List<String> claiming = new ArrayList<>(List.of("a"));
                List<String> stale = new ArrayList<>();
                String last = "a";
                for (int step = 0; step < 30; step++) {
                    String name = names.get(random.nextInt(3));
                    switch (random.nextInt(3)) {
                        case 0 -> {
                            if (random.nextBoolean()) {
                                fails(name);
                            } else {
                                stops(name);
                            }
                        }
                        case 1 -> {
                            claiming.removeIf(name::equals);
                            stale.removeIf(name::equals);
                            readOnly(name, "0-1-100");
                        }
                        default -> {
                            claiming.add(name);
                            writable(name, "0-1-100,0-" + (names.indexOf(name) + 1) + "-" + (101 + step));
                        }
                    }
                    String chosen = primary();
                    if (!chosen.equals("none")) {
                        assertThat(chosen).as("seed %d", seed).isIn(claiming).isNotIn(stale);
                        claiming.stream().filter(other -> !other.equals(chosen)).forEach(stale::add);
                        changes += chosen.equals(last) ? 0 : 1;
                        last = chosen;
                    }
                }
            }
            assertThat(changes).isGreaterThan(300);
        }
    }

    @Nested
    class Strangers {
        @Test
        void aServerOfAnotherClusterIsRefusedWhateverItsTimeline() {
            says("b", postgres("b", "theirs", true, 7, 100));
            says("c", postgres("c", "theirs", false, 7, 100));
            primary("a", 1, 100);
            assertThat(primary()).isEqualTo("a");
            assertThat(List.of(standing("b").why(), standing("c").why())).containsOnly("it is of another cluster");
            fails("a");
            assertThat(primary()).isEqualTo("a");
        }

        @Test
        void withoutTheFirstServerTheOthersMustAgree() {
            fails("a");
            says("b", postgres("b", "theirs", true, 1, 100));
            standby("c", 1, 100);
            assertThat(primary()).isEqualTo("none");
            assertThat(standing("c").why()).contains("different clusters");
        }

        @Test
        void aFirstServerThatIsReinstalledEmptyDoesNotTakeOver() {
            healthyPostgres();
            primary("b", 2, 148);
            says("a", postgres("a again", "new", true, 1, 100));
            assertThat(primary()).isEqualTo("b");
            assertThat(state("a")).isEqualTo(REFUSED);
        }

        @Test
        void aClusterThatIsReplacedAsAWholeIsFollowed() {
            healthyPostgres();
            says("a", postgres("a again", "new", true, 1, 10));
            says("b", postgres("b again", "new", false, 1, 10));
            assertThat(primary()).isEqualTo("none");
            says("c", postgres("c again", "new", false, 1, 10));
            assertThat(view.servers()).allMatch(server -> server.state() == SERVING);
        }

        @Test
        void mariaDbServersThatShareNoWriterAreOfAnotherCluster() {
            writable("a", "0-1-100");
            writable("b", "");
            readOnly("c", "0-9-100");
            assertThat(primary()).isEqualTo("a");
            assertThat(List.of(standing("b").why(), standing("c").why())).containsOnly("it is of another cluster");
        }

        @Test
        void aStrangerWhoseWriterHasTheSameNumberStaysOutWhenThePrimaryPassesIt() {
            writable("a", "0-1-100");
            readOnly("b", "0-1-103");
            fails("c");
            for (int sequence = 101; sequence < 106; sequence++) {
                writable("a", "0-1-" + sequence);
                readOnly("b", "0-1-103");
                assertThat(state("b")).isEqualTo(REFUSED);
            }
        }

        @Test
        void aReplicaThatHasNotAppliedTheFirstWriteOnlyLags() {
            writable("a", "");
            readOnly("b", "");
            readOnly("c", "");
            writable("a", "0-1-1");
            assertThat(state("b")).isEqualTo(SERVING);
            pass(2001);
            readOnly("b", "");
            assertThat(state("b")).isEqualTo(LAGGING);
        }

        @Test
        void anotherDatabaseGetsNoReadsAndAfterAPromotionNoWrites() {
            healthyPostgres();
            Lsn at = new Lsn(100);
            says("b", new Report("b", "other", Set.of("ours"), false, 1, "", at, at, true));
            assertThat(state("b")).isEqualTo(REFUSED);
            assertThat(standing("b").why()).isEqualTo("its URL leads to the database 'other', and that of a to 'shop'");

            says("b", new Report("b", "other", Set.of("ours"), true, 2, "ours2", at, at, true));
            assertThat(view.whyNoPrimary()).startsWith("b takes writes, but its URL leads to the database 'other'");
        }

        @Test
        void oneServerUnderTwoNamesIsNoConflict() {
            primary("a", 1, 100);
            says("b", postgres("a", "ours", true, 1, 100));
            standby("c", 1, 100);
            assertThat(primary()).isEqualTo("a");
            assertThat(standing("b").why()).isEqualTo("it is the same server as a");

            fails("a");
            assertThat(primary()).isEqualTo("b");
            fails("b");
            assertThat(primary()).isEqualTo("b");
        }
    }
}
