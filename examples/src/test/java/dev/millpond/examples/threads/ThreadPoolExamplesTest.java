package dev.millpond.examples.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.thread.ThreadPool;
import io.micrometer.context.ContextRegistry;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThreadPoolExamplesTest {
    private static final ThreadLocal<String> TRACE = new ThreadLocal<>();

    @Test
    void tasksMayThrowCheckedExceptions(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("page"), "text");
        try (ThreadPool workers = ThreadPool.builder().build()) {
            assertThat(ThreadPoolExamples.readInTime(workers, file).get()).isEqualTo("text");
        }
        ThreadPoolExamples.deleteFile(file);

        assertThatThrownBy(() -> ThreadPoolExamples.deleteFile(file)).hasCauseInstanceOf(NoSuchFileException.class);
    }

    @Test
    void micrometerCarriesContextToOneTaskAndNotTheNext() throws Exception {
        ContextRegistry.getInstance().registerThreadLocalAccessor("trace", TRACE);
        try (ThreadPool workers = ThreadPoolExamples.withContextPropagation()) {
            workers.resize(1, 1);
            TRACE.set("4bf92f");
            Future<String> traced = workers.submit(TRACE::get);
            TRACE.remove();
            Future<String> plain = workers.submit(TRACE::get);

            assertThat(traced.get()).isEqualTo("4bf92f");
            assertThat(plain.get()).isNull();
        } finally {
            ContextRegistry.getInstance().removeThreadLocalAccessor("trace");
        }
    }
}
