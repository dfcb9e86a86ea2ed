package dev.millpond.pool.internal.slot;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SlotTableTest {
    private final SlotTable<Slot<Object>> table = new SlotTable<>(10);
    private final Thread thread = Thread.currentThread();

    private Slot<Object> add(boolean screens) {
        Capabilities can = new Capabilities(false, false, false, screens, false);
        Slot<Object> slot = new Slot<>(null, table, new UserFactory<>(Object::new), new Object(), can, 0) {};
        table.add(slot);
        slot.makeIdle();
        return slot;
    }

    @Test
    void aThreadLeavesTheCommonSlotForTheOneThatItGaveBack() {
        Slot<Object> first = add(false);
        Slot<Object> second = add(false);
        table.gatherHints();
        assertThat(table.lendHinted(thread, false)).isSameAs(first);
        assertThat(table.lendLowest(thread, false)).isSameAs(second);

        first.release(first.stamp());
        second.release(second.stamp());

        assertThat(table.lendHinted(thread, false)).isSameAs(second);
    }

    @Test
    void aSlotThatNeedsScreeningIsLentOnlyToACallerThatWillDoIt() {
        Slot<Object> slot = add(true);

        assertThat(table.lendHinted(thread, false)).isNull();
        assertThat(table.lendLowest(thread, false)).isNull();
        assertThat(table.lendLowest(thread, true)).isSameAs(slot);
    }

    @Test
    void aSharedLeaseEndsOnlyInTwoStepsAndTheNextIsNotShared() {
        Slot<Object> slot = add(false);
        assertThat(table.lendLowest(thread, false)).isSameAs(slot);
        long shared = slot.stamp();
        assertThat(slot.flagLease(shared, Slot.SHARED)).isTrue();

        assertThat(slot.tryRelease(shared)).isFalse();
        assertThat(slot.beginReturn(shared)).isTrue();
        slot.finish();

        assertThat(table.lendLowest(thread, false)).isSameAs(slot);
        assertThat(slot.flagLease(shared, Slot.SHARED)).isFalse();
        assertThat(slot.tryRelease(slot.stamp())).isTrue();
    }
}
