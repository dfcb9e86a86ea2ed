package dev.millpond.thread.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.thread.ThreadPoolSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crashes a worker in a JVM of its own, whose heap stays too full even to report the crash. */
class FullHeapTest {
    @Test
    void aPoolServesAndTerminatesOnceThereIsMemoryAgain(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx8m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(60, SECONDS)).isTrue();
            assertThat(Files.readString(output)).contains("ran, terminated: true");
        } finally {
            jvm.destroyForcibly();
        }
    }

    static final class Program {
        private static volatile Object[] ballast;

        private Program() {}

        public static void main(String[] args) throws Exception {
            Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace();
                System.exit(1);
            });
            AtomicLong now = new AtomicLong();
            WorkerPool pool = new WorkerPool(
                    Unwatched.plan(Unwatched.upTo(1).with(ThreadPoolSettings.QUEUE_CAPACITY, 0), now::get));
            Thread worker = pool.submit(Thread::currentThread).get();
            // Linking a call takes memory too.
            worker.join(1);
            Thread main = Thread.currentThread();
            pool.execute(() -> {
                while (main.getState() != Thread.State.TIMED_WAITING) {
                    Thread.onSpinWait();
                }
                fillHeap();
            });
            worker.join(20_000);
            ballast = null;

            Future<String> next = pool.submit(() -> "ran");
            pool.shutdown();
            for (int i = 0; i < 2000 && !pool.awaitTermination(10, MILLISECONDS); i++) {
                pool.parts.supervisor.tick(now.addAndGet(SECONDS.toNanos(1)), 0);
            }
            System.out.println(next.get(0, SECONDS) + ", terminated: " + pool.isTerminated());
            System.exit(0);
        }

        private static void fillHeap() {
            for (int size = 1 << 16; ; ) {
                try {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                } catch (OutOfMemoryError full) {
                    size /= 16;
                    if (size == 0) {
                        throw full;
                    }
                }
            }
        }
    }
}
