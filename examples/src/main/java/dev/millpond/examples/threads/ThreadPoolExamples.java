package dev.millpond.examples.threads;

import dev.millpond.thread.TaskOptions;
import dev.millpond.thread.ThreadPool;
import io.micrometer.context.ContextSnapshotFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Running tasks, limiting them, and carrying context to them. */
public final class ThreadPoolExamples {
    private ThreadPoolExamples() {}

    /** Deletes a file on a pool's thread. */
    public static void deleteFile(Path path) throws InterruptedException, ExecutionException {
        try (ThreadPool workers = ThreadPool.builder()
                .name("web")
                .minThreads(2)
                .maxThreads(200)
                .queueCapacity(10_000)
                .build()) {
            CompletableFuture<?> done = workers.runTask(() -> Files.delete(path));
            done.get();
        }
    }

    /** Reads a file within time limits. */
    public static CompletableFuture<String> readInTime(ThreadPool workers, Path path) {
        TaskOptions options = TaskOptions.named("read template")
                .withQueueTimeout(Duration.ofSeconds(20))
                .withRunTimeout(Duration.ofSeconds(30));
        CompletableFuture<String> text = workers.callTask(options, () -> Files.readString(path));
        return text;
    }

    /** Builds a pool whose tasks see the thread-local values that are registered with Micrometer. */
    public static ThreadPool withContextPropagation() {
        ContextSnapshotFactory snapshots =
                ContextSnapshotFactory.builder().clearMissing(true).build();
        ThreadPool workers = ThreadPool.builder()
                .decorator(task -> snapshots.captureAll().wrap(task))
                .build();
        return workers;
    }
}
