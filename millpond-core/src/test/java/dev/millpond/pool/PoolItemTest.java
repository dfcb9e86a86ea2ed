package dev.millpond.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PoolItemTest extends PoolFixture {
    private final List<String> calls = new CopyOnWriteArrayList<>();

    private final class Item implements PoolItem {
        @Override
        public void open(Map<String, String> settings) throws IOException {
            calls.add("open " + settings);
            if (settings.isEmpty()) {
                throw new IOException("no grammar");
            }
        }

        @Override
        public boolean isHealthy() {
            return calls.add("check");
        }

        @Override
        public void reset() {
            calls.add("reset");
        }

        @Override
        public boolean repair() {
            return calls.add("repair");
        }

        @Override
        public void close() {
            calls.add("close");
        }
    }

    @Test
    void anItemIsOpenedResetMendedAndClosed() throws Exception {
        try (Pool<Item> items = Pool.ofItems(Item::new, Map.of("grammar", "sql"))
                .maxSize(1)
                .clock(clock)
                .build()) {
            items.acquire().repair(new IOException());
            items.acquire().close();
        }

        assertThat(calls).containsExactly("open {grammar=sql}", "repair", "reset", "check", "reset", "close");
    }

    @Test
    void anItemThatFailsToOpenIsClosed() {
        try (Pool<Item> items =
                Pool.ofItems(Item::new).failFast(true).clock(clock).build()) {
            assertThatThrownBy(items::acquire).hasRootCauseMessage("no grammar");
        }

        assertThat(calls).containsExactly("open {}", "close");
    }
}
