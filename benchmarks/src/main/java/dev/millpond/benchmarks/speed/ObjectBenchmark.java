package dev.millpond.benchmarks.speed;

import dev.millpond.pool.Lease;
import dev.millpond.pool.Pool;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import stormpot.Allocator;
import stormpot.BasePoolable;
import stormpot.Expiration;
import stormpot.PoolBuilder;
import stormpot.Slot;
import stormpot.Timeout;

/** Borrowing and returning a plain object. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class ObjectBenchmark {
    /** Stormpot can starve a claim, so it gets a short limit; the rare miss counts in its favour. */
    private static final Timeout CLAIM = new Timeout(100, TimeUnit.MILLISECONDS);

    @Param("Millpond")
    public String subject;

    @Param("8")
    public int size;

    private Callable<Object> cycle;
    private Runnable closer;

    @Setup
    public void open() {
        if (subject.equals("Millpond")) {
            openMillpond();
        } else {
            openStormpot();
        }
    }

    private void openMillpond() {
        Pool<Object> pool = Pool.builder(Object::new).maxSize(size).build();
        closer = pool::close;
        cycle = () -> {
            try (Lease<Object> lease = pool.acquire()) {
                return lease.get();
            }
        };
    }

    private void openStormpot() {
        PoolBuilder<BasePoolable> builder = stormpot.Pool.from(new Allocator<BasePoolable>() {
                    @Override
                    public BasePoolable allocate(Slot slot) {
                        return new BasePoolable(slot);
                    }

                    @Override
                    public void deallocate(BasePoolable object) {}
                })
                .setSize(size);
        if (subject.equals("Stormpot with expiry off")) {
            builder.setExpiration(Expiration.never());
        }
        stormpot.Pool<BasePoolable> pool = builder.build();
        closer = pool::shutdown;
        cycle = () -> {
            BasePoolable object = pool.claim(CLAIM);
            if (object == null) {
                return CLAIM;
            }
            object.release();
            return object;
        };
    }

    @TearDown
    public void close() {
        closer.run();
    }

    @Benchmark
    public Object cycle() throws Exception {
        return cycle.call();
    }
}
