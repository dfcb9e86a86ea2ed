package dev.millpond.jdbc.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.millpond.jdbc.ConsistencyToken;
import dev.millpond.jdbc.internal.cluster.Gtids.Gtid;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions, and the tokens that carry them. */
class PositionTest {
    private static final long PAGE = 8192;
    private static final long SEGMENT = 16 << 20;

    private static Report postgres(String era, long lsn) {
        return new Report("", "", Set.of(), true, 1, era, new Lsn(lsn), new Lsn(lsn), true);
    }

    private static Report mariadb(boolean writable, String applied, String logged) {
        List<Gtid> done = Gtid.parse(applied);
        return Replication.report("db", "", writable ? 1 : 2, 0, writable, true, done, done, Gtid.parse(logged));
    }

    @ParameterizedTest
    @CsvSource({"8216, 8192", "8224, 8224", "8232, 8232", "16777256, 16777216", "16777264, 16777264"})
    void anInsertPositionAtAnEdgeIsRoundedDownToIt(long insert, long end) {
        assertThat(Lsn.ofInsert(insert, PAGE, SEGMENT).offset()).isEqualTo(end);
    }

    @Test
    void aReplicaMustReachEveryDomain() {
        Position primary = mariadb(true, "", "0-1-10,5-1-3").position();
        assertThat(mariadb(false, "0-1-11", "").position().reaches(primary)).isFalse();
        assertThat(mariadb(false, "0-1-10,5-1-3", "").position().reaches(primary))
                .isTrue();
    }

    @Test
    void whatAReplicaHasOnlyLoggedIsNotYetVisible() {
        assertThat(mariadb(false, "0-1-9", "0-1-10")
                        .position()
                        .reaches(mariadb(true, "", "0-1-10").position()))
                .isFalse();
    }

    @Test
    void domainsThatAreNotSharedDoNotCount() {
        Position primary = mariadb(true, "7-9-50", "0-1-10").position();
        Position replica = mariadb(false, "0-1-10,8-4-99", "").position();
        assertThat(replica.reaches(primary)).isTrue();
        assertThat(replica.exceeds(primary)).isFalse();
    }

    @Test
    void aTokenIsMetOnlyByAReplicaThatIsPastItInTheSameEra() {
        Report primary = postgres("one", 500);
        Token token = Token.parse(Token.of(primary).toString());
        assertThat(token.isMetBy(postgres("", 500), Token.eraOf(primary))).isTrue();
        assertThat(token.isMetBy(postgres("", 499), Token.eraOf(primary))).isFalse();
        assertThat(token.isMetBy(postgres("", 900), Token.eraOf(postgres("two", 0))))
                .isFalse();
    }

    @Test
    void aTokenCarriesEveryDomain() {
        Report primary = mariadb(true, "", "0-1-10,5-1-3");
        String text = Token.of(primary).toString();
        assertThat(text).matches("[\\w.-]+");
        assertThat(Token.parse(text).isMetBy(mariadb(false, "0-1-10,5-1-3", ""), Token.eraOf(primary)))
                .isTrue();
        assertThat(Token.parse(text).isMetBy(mariadb(false, "0-1-10,5-1-2", ""), Token.eraOf(primary)))
                .isFalse();
    }

    @Test
    void aPositionTooLongForATokenReadsFromThePrimary() {
        String many =
                IntStream.range(0, 100).mapToObj(domain -> domain + "-1-1000").collect(Collectors.joining(","));
        Report primary = mariadb(true, "", many);
        Token token = Token.parse(Token.of(primary).toString());
        assertThat(token.isMetBy(mariadb(false, many, ""), Token.eraOf(primary)))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "2.0000abcd.p10",
                "1.0000abcd.p",
                "1.0000abcd.pffffffffffffffff",
                "1.0000abcd.p10 ",
                "1.abcd.p10",
                "1.0000abcd.m1_0-1",
                "1.0000abcd.m1_0-1-99999999999999999999",
                "1.0000abcd.p10\n"
            })
    void aMalformedTokenIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ConsistencyToken.parse(text))
                .withMessage("That is not a consistency token of version 1");
    }

    @Test
    void anOversizedTokenIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ConsistencyToken.parse("1.0000abcd.m1" + "_0-1-1".repeat(1_000_000)))
                .withMessage("A consistency token has at most 512 characters");
    }
}
