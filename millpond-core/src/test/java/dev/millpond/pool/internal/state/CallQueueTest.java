package dev.millpond.pool.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.pool.internal.slot.UserFactory;
import dev.millpond.pool.internal.state.FactoryCall.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CallQueueTest {
    private final List<Runnable> begun = new ArrayList<>();
    private final CallQueue queue = new CallQueue(begun::add);
    private final UserFactory<Object> factory = new UserFactory<>(Object::new);

    /** Queues 200 calls, none of which ends, and returns how many begin. */
    private int flood(Kind kind) {
        begun.clear();
        for (int i = 0; i < 200; i++) {
            queue.add(new FactoryCall<>(kind, i, factory, call -> {}));
        }
        queue.begin(0);
        return begun.size();
    }

    @Test
    void destructionsLeaveRoomForChecksAndBothForCreationsWhileResetsNeverWait() {
        assertThat(flood(Kind.DESTROY)).isEqualTo(112);
        assertThat(flood(Kind.CHECK)).isEqualTo(8);
        assertThat(flood(Kind.CREATE)).isEqualTo(8);
        assertThat(flood(Kind.RESET)).isEqualTo(200);
    }
}
