package dev.millpond.micrometer;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What Prometheus would read from a registry. */
final class Scrape {
    final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    /** Returns each series, such as {@code a_total{pool="x"}}, with its value. */
    Map<String, Double> samples() {
        return registry.scrape()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
    }

    /** Returns the series with this prefix and their declared types: all that a dashboard depends on. */
    Set<String> shape(String prefix) {
        return Stream.concat(
                        samples().keySet().stream().filter(series -> series.startsWith(prefix)),
                        registry.scrape().lines().filter(line -> line.startsWith("# TYPE " + prefix)))
                .collect(Collectors.toSet());
    }
}
