package dev.millpond.pool.internal.slot;

import dev.millpond.pool.Workload;
import org.jspecify.annotations.Nullable;

/**
 * Who is borrowing.
 *
 * @param workload its workload; one that the pool no longer has stands for the default
 * @param label what it would like a slot's {@link SlotNotes#label} to equal. It is compared under the engine's lock, so it
 *     must not be an object of the user's.
 * @param recall what may call it away from the queue, which it then leaves uncounted
 */
public record Request(
        String workload, @Nullable Object label, @Nullable Recall recall) {
    public static final Request PLAIN = new Request(Workload.DEFAULT, null);

    public Request(String workload, @Nullable Object label) {
        this(workload, label, null);
    }
}
