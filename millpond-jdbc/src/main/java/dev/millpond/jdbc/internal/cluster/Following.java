package dev.millpond.jdbc.internal.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The evidence that one replica follows one primary. Without it the replica's position means nothing: a follower of an
 * earlier primary counts through the same numbers.
 *
 * <p>A follower is never ahead of its primary. Beyond that its timeline is proof, but PostgreSQL may show an ordinary user the
 * old one for minutes. Until then it must stand exactly where the primary does, or receive a log that no former primary has.
 */
final class Following {
    /** Any state becomes {@code STRAYED} when the replica is ahead, and {@code FOLLOWS} on proof. */
    enum State {
        /** Nothing is known. The primary's timeline is proof, and so is standing level with it, or progress. */
        UNPROVEN,
        FOLLOWS,
        /** It has been ahead. The primary may pass it by chance, so only progress is proof. */
        STRAYED
    }

    private State state = State.UNPROVEN;

    /** The answer under judgement, which may have to wait for the primary's next. */
    private @Nullable Answer pending;

    /** What it had received at the last judgement, unless a former primary may have been sending it. */
    private @Nullable Position received;

    /** The probe whose answer was last judged by progress. */
    private long judgedRound;

    State state() {
        return state;
    }

    /** Judges by the latest answers; {@code former} are those of earlier primaries that still take writes. */
    void judge(Answer replica, Answer primary, Answer primarysFirst, List<Answer> former) {
        Answer claim = pending != null ? pending : replica;
        Report report = claim.report();
        pending = claim;
        if (report.shipped().exceeds(primary.report().position())) {
            if (!primary.wasAskedAfter(claim)) {
                return;
            }
            state = State.STRAYED;
            received = report.shipped();
        } else if (state == State.UNPROVEN
                && report.timeline() == primary.report().timeline()) {
            state = State.FOLLOWS;
        } else if (state != State.FOLLOWS && claim.round() > judgedRound && claim.wasAskedAfter(primarysFirst)) {
            if (!former.stream().allMatch(old -> old.wasAskedAfter(claim))) {
                return;
            }
            judgedRound = claim.round();
            judgeByProgress(report.shipped(), primary.report(), former);
        }
        pending = null;
    }

    private void judgeByProgress(Position shipped, Report primary, List<Answer> former) {
        boolean isPastFormer =
                former.stream().allMatch(old -> shipped.exceeds(old.report().position()));
        boolean isLevel = state == State.UNPROVEN
                && shipped.equals(primary.shipped())
                && former.stream().noneMatch(old -> shipped.equals(old.report().shipped()));
        if (isLevel || (isPastFormer && received != null && !received.equals(shipped))) {
            state = State.FOLLOWS;
        }
        received = isPastFormer ? shipped : null;
    }
}
