package dev.millpond.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings({"FutureReturnValueIgnored", "ThreadPriorityCheck"})
class InheritanceTest extends ThreadPoolFixture {
    private static final InheritableThreadLocal<String> TRACE = new InheritableThreadLocal<>();

    private final ClassLoader foreign = new URLClassLoader(new URL[0]);

    private record Traits(
            String trace,
            ClassLoader loader,
            boolean daemon,
            int priority,
            boolean interrupted,
            boolean ownHandler,
            String name) {
        static Traits here() {
            Thread thread = Thread.currentThread();
            return new Traits(
                    TRACE.get(),
                    thread.getContextClassLoader(),
                    thread.isDaemon(),
                    thread.getPriority(),
                    thread.isInterrupted(),
                    !(thread.getUncaughtExceptionHandler() instanceof ThreadGroup),
                    thread.getName());
        }
    }

    private static Runnable carryTrace(Runnable task) {
        String trace = TRACE.get();
        return () -> {
            TRACE.set(trace);
            try {
                task.run();
            } finally {
                TRACE.remove();
            }
        };
    }

    private Traits clean() {
        return new Traits(
                null,
                Thread.currentThread().getContextClassLoader(),
                false,
                Thread.NORM_PRIORITY,
                false,
                false,
                name + "-1");
    }

    @AfterEach
    void clearTrace() {
        TRACE.remove();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWorkerInheritsNothingFromTheSubmitterThatStartedIt(boolean ownFactory) throws Exception {
        ThreadPoolBuilder builder = builder().minThreads(0);
        ThreadFactory factory = job -> new Thread(job, name + "-1");
        ThreadPool pool = start(ownFactory ? builder.threadFactory(factory) : builder);
        ThreadGroup group = new ThreadGroup("submitters");
        group.setMaxPriority(Thread.MIN_PRIORITY);
        CompletableFuture<Traits> seen = new CompletableFuture<>();
        Thread submitter = new Thread(group, () -> {
            TRACE.set("secret");
            pool.execute(() -> seen.complete(Traits.here()));
        });
        submitter.setDaemon(true);
        submitter.setContextClassLoader(foreign);
        submitter.start();

        assertThat(get(seen)).isEqualTo(clean());
    }

    @Test
    void aTaskInheritsNothingFromTheOneBefore() throws Exception {
        ThreadPool pool = start(oneThread());
        pool.execute(() -> {
            hang.enter();
            Thread thread = Thread.currentThread();
            thread.setName("renamed");
            thread.setPriority(Thread.MIN_PRIORITY);
            thread.setContextClassLoader(foreign);
            thread.setUncaughtExceptionHandler((dying, failure) -> {});
            thread.interrupt();
        });
        Future<Traits> next = pool.submit(Traits::here);
        hang.release();

        assertThat(get(next)).isEqualTo(clean());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplacementInheritsNothingFromTheWorkerThatCrashed(boolean ownFactory) throws Exception {
        ThreadPool pool = start(ownFactory ? oneThread().threadFactory(Thread::new) : oneThread());
        pool.execute(() -> {
            TRACE.set("secret");
            throw new LinkageError();
        });

        assertThat(get(pool.submit(Traits::here)))
                .extracting(Traits::trace, Traits::daemon)
                .containsExactly(null, false);
    }

    @Test
    void aDecoratorCarriesContextToEachFormOfTaskAndNoFurther() throws Exception {
        ThreadPool pool = start(oneThread().decorator(InheritanceTest::carryTrace));
        TRACE.set("abc");
        List<Future<String>> traced = new ArrayList<>(pool.invokeAll(List.<Callable<String>>of(TRACE::get)));
        traced.add(pool.submit(TRACE::get));
        traced.add(CompletableFuture.supplyAsync(TRACE::get, pool));
        TRACE.remove();

        assertThat(get(pool.submit(TRACE::get))).isNull();
        for (Future<String> future : traced) {
            assertThat(get(future)).isEqualTo("abc");
        }
    }

    @Test
    void aCallerThatRunsATaskKeepsItsOwnContext() throws Exception {
        ThreadPool pool = start(
                oneThread().queueCapacity(0).overflow(Overflow.CALLER_RUNS).decorator(InheritanceTest::carryTrace));
        occupy(pool, 1);
        TRACE.set("mine");

        assertThat(get(pool.submit(TRACE::get))).isEqualTo("mine");
        assertThat(TRACE.get()).isEqualTo("mine");
    }

    @Test
    void aDecoratorCanNeitherHideAFailureNorDropATaskUnnoticed() {
        List<Throwable> seen = new CopyOnWriteArrayList<>();
        ThreadPool swallowing = start(builder().decorator(task -> () -> seen.add(catchThrowable(task::run))));
        ThreadPool dropping = start(builder().decorator(task -> () -> {}));
        IOException failure = new IOException();

        assertThat(failureOf(swallowing.runTask(() -> {
                    throw failure;
                })))
                .isSameAs(failure);
        assertThat(seen).containsExactly(failure);
        assertThat(failureOf(dropping.runTask(() -> {}))).hasMessage("the decorator did not run the task");
    }
}
