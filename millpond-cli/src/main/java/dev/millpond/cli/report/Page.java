package dev.millpond.cli.report;

import com.github.mustachejava.DefaultMustacheFactory;
import com.google.gson.Gson;
import dev.millpond.cli.shell.Build;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A report. The template escapes all of its text, and Gson escapes {@code <} in the chart's data.
 *
 * @param command the command that ran, which also names the script that draws the chart
 * @param verdict the result, in a sentence
 * @param facts what ran, and what came of it
 * @param chart the data for that script
 * @param table the figures
 */
public record Page(String command, String verdict, List<Fact> facts, Object chart, Table table) {
    String toHtml() throws IOException {
        String library =
                "/META-INF/resources/webjars/echarts/" + Build.echartsVersion() + "/dist/echarts.common.min.js";
        Map<String, String> scripts = Map.of(
                "library", resource(library),
                "data", new Gson().toJson(chart),
                "drawing", resource("chart.js") + resource(command + ".js"));
        StringWriter html = new StringWriter();
        new DefaultMustacheFactory("dev/millpond/cli/report")
                .compile("page.html")
                .execute(html, new Object[] {scripts, this});
        return html.toString();
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
