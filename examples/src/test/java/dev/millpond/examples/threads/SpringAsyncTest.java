package dev.millpond.examples.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.thread.ThreadPool;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class SpringAsyncTest {
    static class Mailer {
        @Async
        public CompletableFuture<String> send() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }
    }

    @Configuration
    @EnableAsync
    static class Application {
        @Bean
        ThreadPool taskExecutor() {
            return ThreadPool.builder().name("async").build();
        }

        @Bean
        Mailer mailer() {
            return new Mailer();
        }
    }

    @Test
    void aPoolRunsAsyncMethodsAndEndsWithItsContext() throws Exception {
        ThreadPool pool;
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext(Application.class)) {
            pool = context.getBean(ThreadPool.class);

            assertThat(context.getBean(Mailer.class).send().get()).startsWith("async-");
        }

        assertThat(pool.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
        assertThatThrownBy(() -> new TaskExecutorAdapter(pool).execute(() -> {}))
                .isInstanceOf(TaskRejectedException.class);
    }
}
