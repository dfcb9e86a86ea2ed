package dev.millpond.thread.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millpond.config.Settings;
import dev.millpond.monitor.LoadSample;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the sizing policy is told, about workers that the test sets up by hand. */
class SamplerTest {
    private final TaskQueue queue = new TaskQueue(TaskQueue.SEGMENT_SIZE);
    private final Sampler sampler = new Sampler(queue);

    private static Worker awake(Thread thread, boolean busy) {
        Worker worker = new Worker();
        worker.thread = thread;
        worker.status = Worker.Status.AWAKE;
        worker.observation.update(busy ? 1 : 2, 0, 0);
        return worker;
    }

    private LoadSample sample(long now, Worker... workers) {
        int busy = (int)
                Stream.of(workers).filter(worker -> worker.observation.isBusy()).count();
        Census census = new Census(List.of(workers), 0, workers.length, busy, workers.length, 0, 0, 0, false);
        return sampler.sample(now, Limits.of(Settings.defaults()), census, 0, false, 0);
    }

    private void submit() {
        queue.offerBelow("task", Long.MAX_VALUE);
    }

    @Test
    void aWorkerBetweenTasksCountsAsComputingOnlyWhileMoreWaitThanItCanTake() {
        Worker worker = awake(Thread.currentThread(), false);
        submit();
        assertThat(sample(0, worker)).extracting("waiting", "busy", "computing").containsExactly(0, 0, 0);
        submit();
        assertThat(sample(0, worker)).extracting("waiting", "busy", "computing").containsExactly(1, 1, 1);
    }

    @Test
    void aWorkerThatIsBlockedInNativeCodeIsNotComputing() throws Exception {
        submit();
        Pipe pipe = Pipe.open();
        try (var source = pipe.source();
                var unused = pipe.sink()) {
            Thread reader = new Thread(new FutureTask<>(() -> source.read(ByteBuffer.allocate(1))));
            reader.start();
            await().pollDelay(Duration.ZERO)
                    .until(() -> sample(0, awake(reader, true)).computing() == 0);
            assertThat(reader.isAlive()).isTrue();
        }
    }

    @Test
    void aThreadThatIsNotRunningYetDoesNotHideThePoolsCpuTime() {
        assertThat(sample(0, awake(new Thread(() -> {}), false)).cpuNanos()).isNotNegative();
    }

    @Test
    void theOldestWaitIsExactUntilTheMarksRunOutAndThenOverstated() {
        for (int now = 0; now < 2000; now++) {
            submit();
            sample(now);
        }
        for (int taken = 1; taken < 2000; taken++) {
            queue.poll();
            assertThat(sample(2000).oldestWaitNanos()).isEqualTo(2000 - Math.min(taken, 1023));
        }
    }
}
