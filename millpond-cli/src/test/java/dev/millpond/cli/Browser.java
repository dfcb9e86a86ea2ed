package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/** Headless Chromium. */
final class Browser {
    /** Text that would take over a page that failed to escape it. */
    static final String MARKUP = "</script><img src=x onerror=document.title=1>{{verdict}}&amp;";

    private Browser() {}

    /** Returns a page as it stands after its scripts have run without an error, having checked that it loads nothing. */
    static Document open(Path page) throws Exception {
        Path folder = page.getParent();
        List<String> command = new ArrayList<>(List.of(
                Programs.require("chromium", "chromium").toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--enable-logging=stderr",
                "--user-data-dir=" + Files.createTempDirectory(folder, "chromium"),
                "--dump-dom",
                page.toUri().toString()));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox");
        }
        Millpond.Outcome browser =
                new Millpond(folder, Map.of(), command).finish().succeeded();
        assertThat(browser.err()).doesNotContain(":CONSOLE");
        Document document = Jsoup.parse(browser.out());
        assertThat(document.select("[src], [href]")).isEmpty();
        return document;
    }
}
