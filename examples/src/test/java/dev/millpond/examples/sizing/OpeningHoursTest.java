package dev.millpond.examples.sizing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.monitor.SizeChange;
import dev.millpond.pool.Pool;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class OpeningHoursTest {
    @Test
    void eightAreReadyWhileTheShopIsOpen() {
        Clock noon = Clock.fixed(Instant.parse("2026-06-01T12:00:00Z"), ZoneOffset.UTC);
        try (Pool<Object> pool = OpeningHours.pool(Object::new, noon)) {
            await().until(() -> pool.stats().size() == 8);
            assertThat(pool.stats().lastSizeChange().map(SizeChange::reason)).contains("the shop is open");
        }
    }
}
