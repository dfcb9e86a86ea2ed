package dev.millpond.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.testkit.Loopback;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            demo --duraton 5s                                             | did you mean --duration?
            demo --duration 5                                             | no unit
            demo --duration 1s                                            | from 3s to 1h
            demo --report missing/demo.html                               | there is no folder
            demo --query TRUNCATE                                         | the demo only reads
            demo --password hunter2                                       | MILLPOND_PASSWORD
            demo jdbc:h2:mem:;PASSWORD=hunter2                            | Unmatched argument
            demo --url postgres://me:hunter2@ADDRESS/shop                 | no driver accepts the URL postgres://me:****@
            demo --url jdbc:postgresql://ADDRESS/a/b?password=hunter2     | no driver accepts
            demo --url jdbc:postgresql://ADDRESS/shop?password=hunter2    | refused
            size --query TABLE --url jdbc:mariadb://me:hunter2@ADDRESS/a  | jdbc:mariadb://me:****@
            size --url jdbc:h2:mem:                                       | --query
            size --url jdbc:h2:mem: --query TABLE --classpath missing.jar | missing.jar, which does not exist
            check missing.yaml                                            | missing.yaml
            """)
    void isOneLineWithNoPassword(String command, String explanation, @TempDir Path folder) throws Exception {
        String[] args = command.replace("ADDRESS", Loopback.HOST + ":" + Loopback.freePort())
                .split(" ");
        assertThat(Millpond.run(folder, args).complaint()).contains(explanation).doesNotContain("hunter2");
    }
}
