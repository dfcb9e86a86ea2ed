package dev.millpond.cli.demo;

import dev.millpond.cli.shell.Interruption;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plays the wave on the calling thread, and judges how it ended. */
final class Run {
    /** How a run ended. */
    enum Ending {
        SERVING,
        NOT_SERVING,
        INTERRUPTED
    }

    private static final Duration TICK = Duration.ofMillis(4);

    /** After a longer pause of this process, the requests that it missed are not sent in one burst. */
    private static final double LONGEST_CATCH_UP_SECONDS = 0.1;

    private final Wave wave;
    private final Traffic traffic;
    private final Timeline timeline;
    private final @Nullable Incident incident;
    private final Interruption interruption;
    private final long start = System.nanoTime();
    private double second;
    private double requestsDue = 1;

    Run(Wave wave, Traffic traffic, Timeline timeline, @Nullable Incident incident, Interruption interruption) {
        this.wave = wave;
        this.traffic = traffic;
        this.timeline = timeline;
        this.incident = incident;
        this.interruption = interruption;
    }

    /**
     * Plays the wave, and then quiet traffic until a request sent at its end, or later, is served.
     *
     * @param patience how long past the wave's end that may take
     */
    Ending play(Duration patience) throws InterruptedException {
        timeline.printHeadings();
        while (second < wave.seconds() && !interruption.isRequested()) {
            tick(true);
        }
        long lastOfWave = traffic.totals().sent();
        double limit = second + patience.toMillis() / 1e3;
        while (!isServing(lastOfWave) && second < limit && !interruption.isRequested()) {
            tick(true);
        }
        boolean serving = isServing(lastOfWave);
        while (serving && traffic.totals().outstanding() > 0 && second < limit && !interruption.isRequested()) {
            tick(false);
        }
        if (interruption.isRequested()) {
            return Ending.INTERRUPTED;
        }
        return serving ? Ending.SERVING : Ending.NOT_SERVING;
    }

    private boolean isServing(long lastOfWave) {
        return traffic.hasServedFrom(lastOfWave) && (incident == null || incident.isOver());
    }

    private void tick(boolean sending) throws InterruptedException {
        interruption.pause(TICK);
        double before = second;
        second = (System.nanoTime() - start) / 1e9;
        if (sending) {
            requestsDue += wave.rateAt(second) * Math.min(second - before, LONGEST_CATCH_UP_SECONDS);
            for (; requestsDue >= 1; requestsDue--) {
                traffic.send();
            }
        }
        timeline.advance(second, phaseOfLastSecond());
        if (incident != null) {
            incident.advance(second, traffic);
        }
    }

    private String phaseOfLastSecond() {
        for (Incident.Span span : incident == null ? List.<Incident.Span>of() : incident.spans()) {
            if (span.overlaps(second - 0.9, second)) {
                return span.phase();
            }
        }
        return wave.isPeakAt(second - 0.5) ? "peak" : "quiet";
    }
}
