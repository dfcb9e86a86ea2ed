package dev.millpond.jdbc.internal.cluster;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What is known of one listed server. It belongs to the {@link Topology}. */
final class Sighting {
    final String name;

    /** Its last answer, which stays evidence when it no longer answers. */
    @Nullable
    Answer answer;

    /** The first of its answers since it last changed its role or identity. */
    private @Nullable Answer firstInRole;

    /** Why it does not answer; null if it does, or has not been asked. */
    @Nullable
    Failure failure;

    /** Whether a probe has ended since it was listed or resumed. */
    boolean heard;

    boolean drained;

    /** How long the probe that found it silent has been running. */
    long silentFor;

    /** Whether it counts against the health. */
    boolean isOut;

    /** Whether another primary was chosen while this one's last word was that it takes writes. */
    boolean deposed;

    Following following = new Following();

    Sighting(String name) {
        this.name = name;
    }

    void answered(Answer next) {
        Report report = next.report();
        boolean isSame = answer != null && report().identity().equals(report.identity());
        deposed &= isSame && report.writable() && report.timeline() == report().timeline();
        if (!isSame) {
            following = new Following();
        }
        if (!isSame || report.writable() != report().writable()) {
            firstInRole = next;
        }
        answer = next;
        failure = null;
        heard = true;
    }

    boolean answers() {
        return heard && failure == null && answer != null;
    }

    boolean failsAs(Failure.Kind kind) {
        return failure != null && failure.kind() == kind;
    }

    /** Tells whether it is known to be stopped, or an operator has taken it out. Silence shows neither. */
    boolean isGone() {
        return failsAs(Failure.Kind.STOPPED) || (drained && failsAs(Failure.Kind.RESTING));
    }

    /** Tells whether it was first seen in its present role after the other's last answer. */
    boolean tookRoleAfter(Sighting other) {
        return Objects.requireNonNull(firstInRole).wasAskedAfter(other.answer());
    }

    Answer answer() {
        return Objects.requireNonNull(answer);
    }

    Report report() {
        return answer().report();
    }

    boolean isSameServerAs(Sighting other) {
        return report().identity().equals(other.report().identity());
    }
}
