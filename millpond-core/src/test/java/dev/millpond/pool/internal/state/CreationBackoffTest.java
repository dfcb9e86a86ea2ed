package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.pool.RemoteFactory.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CreationBackoffTest {
    private static final long MILLIS = 1_000_000;
    private final IOException cause = new IOException("refused");

    private final CreationBackoff backoff = new CreationBackoff();
    private long now = Long.MAX_VALUE - 100 * MILLIS;
    private long sequence;

    /** Fails one creation, and waits out the back-off, whose length it returns in milliseconds. */
    private long failAndWait(Refusal refusal) {
        backoff.failed(++sequence, false, cause, refusal, now);
        return waitOut();
    }

    private long waitOut() {
        long wait = backoff.nanosToRetry(now);
        now += wait;
        return wait / MILLIS;
    }

    private void assertDelays(Refusal refusal, long... delays) {
        for (long delay : delays) {
            assertThat(failAndWait(refusal)).isBetween(delay * 3 / 4, delay);
        }
    }

    private void succeed(long call) {
        if (backoff.succeeded(call)) {
            backoff.endOutage();
        }
    }

    @Test
    void eachKindOfRefusalDoublesFromItsOwnFirstDelayToItsLongest() {
        assertDelays(Refusal.UNREACHABLE, 50, 100, 200, 400, 800, 800);
        assertDelays(Refusal.BUSY, 200, 400, 800, 1000, 1000);
        assertDelays(Refusal.CREDENTIALS, 5000, 10_000, 20_000, 40_000, 80_000, 120_000, 120_000);
    }

    @Test
    void creationsThatFailTogetherCountOnce() {
        for (int i = 0; i < 16; i++) {
            backoff.failed(++sequence, false, cause, Refusal.UNREACHABLE, now);
        }

        assertThat(waitOut()).isLessThanOrEqualTo(50);
    }

    @Test
    void aSuccessEndsTheOutageAndAnOlderOverdueFailureDoesNotRestartIt() {
        failAndWait(Refusal.UNREACHABLE);
        succeed(3);

        assertThat(backoff.failed(2, true, cause, Refusal.UNREACHABLE, now)).isFalse();
        assertThat(backoff.isTroubled()).isFalse();
        assertThat(backoff.failure()).isNull();
    }

    @Test
    void aFailureWithTheOldLoginStartsNoBackOff() {
        backoff.startAfresh(1);

        assertThat(backoff.failed(1, false, cause, Refusal.CREDENTIALS, now)).isFalse();
        assertThat(backoff.nanosToRetry(now)).isZero();
    }

    @Test
    void creationsRunSideBySideOnlyAfterASuccessSinceTheLastBreakage() {
        assertThat(backoff.mayCreateInParallel(0)).isFalse();
        succeed(1);
        assertThat(backoff.mayCreateInParallel(0)).isTrue();
        assertThat(backoff.mayCreateInParallel(1)).isFalse();
    }

    @Test
    void aFirstCreationThatIsOverdueIsAnOutageOnlyOnceItsSecondAttemptIsToo() {
        backoff.becameOverdue(1, false, now);
        assertThat(backoff.isOutage()).isFalse();
        backoff.becameOverdue(2, false, now);
        assertThat(backoff.isOutage()).isTrue();
    }

    @Test
    void aServerThatAcceptsAndHangsUpIsBackedOffFromUntilAResourceProvesFit() {
        backoff.provedUnfit(null, now);
        for (long delay : List.of(50L, 100L, 200L)) {
            assertThat(waitOut()).isBetween(delay * 3 / 4, delay);
            backoff.attempting(now);
            succeed(++sequence);
        }

        backoff.provedFit();

        assertThat(backoff.nanosToRetry(now)).isZero();
    }

    @Test
    void onlyARefusedLoginIsHeldAndOnlyUntilItsBackOffEndsOrItChanges() {
        backoff.failed(++sequence, false, cause, Refusal.UNREACHABLE, now);
        assertThat(backoff.holdsLogins(now)).isFalse();

        backoff.failed(++sequence, false, cause, Refusal.CREDENTIALS, now);
        assertThat(backoff.holdsLogins(now)).isTrue();
        assertThat(backoff.holdsLogins(now + 5000 * MILLIS)).isFalse();

        backoff.startAfresh(sequence);
        assertThat(backoff.holdsLogins(now)).isFalse();
    }

    @Test
    void aServerThatHangsUpGetsOneCreationAtATimeAndIsForgottenOnceNobodyTriesIt() {
        succeed(1);
        backoff.provedUnfit(cause, now);

        backoff.expire(now + 4999 * MILLIS);
        assertThat(backoff.mayCreateInParallel(0)).isFalse();

        backoff.expire(now + 5000 * MILLIS);
        assertThat(backoff.isTroubled()).isFalse();
        assertThat(backoff.failure()).isNull();
    }

    @Test
    void onceTheUsualTimeIsKnownAHangIsAnOutageUnlessALaterCreationHasWorked() {
        succeed(2);

        backoff.becameOverdue(1, true, now);
        assertThat(backoff.isTroubled()).isFalse();
        backoff.becameOverdue(3, true, now);
        assertThat(backoff.isOutage()).isTrue();
    }

    @Test
    void aFullServerThatFallsSilentIsProbed() {
        failAndWait(Refusal.BUSY);

        backoff.becameOverdue(++sequence, true, now);

        assertThat(backoff.needsProbe()).isTrue();
        assertThat(backoff.failure()).isNull();
    }

    @Test
    void retriesAreJitteredSoThatPoolsDoNotKeepInStep() {
        List<Long> waits = Stream.generate(() -> failAndWait(Refusal.UNREACHABLE))
                .limit(30)
                .toList();

        assertThat(Set.copyOf(waits.subList(10, 30))).hasSizeGreaterThan(1);
    }
}
