package dev.millpond.benchmarks.tenants;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** A request: borrows for a random tenant, looks up one key, and fails unless it finds that tenant's row and no other. */
final class Lookups implements Runnable {
    interface Source {
        Connection borrowFor(int tenant) throws SQLException;
    }

    private final Source source;
    private final String sql;
    private final int tenants;
    private final ThreadLocal<SplittableRandom> randoms;
    private final Map<Long, Integer> lastTenantOfSession = new ConcurrentHashMap<>();
    private final LongAdder borrows = new LongAdder();
    private final LongAdder changes = new LongAdder();

    Lookups(Source source, String sql, int tenants, long seed) {
        this.source = source;
        this.sql = sql;
        this.tenants = tenants;
        AtomicLong seeds = new AtomicLong(seed);
        this.randoms = ThreadLocal.withInitial(() -> new SplittableRandom(seeds.getAndIncrement()));
    }

    @Override
    public void run() {
        SplittableRandom random = randoms.get();
        int tenant = random.nextInt(tenants);
        try (Connection connection = source.borrowFor(tenant);
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setInt(1, random.nextInt(Tenancy.ROWS));
            try (ResultSet rows = statement.executeQuery()) {
                check(rows, tenant);
            }
        } catch (SQLException failure) {
            throw new IllegalStateException("A lookup failed for tenant " + tenant, failure);
        }
    }

    private void check(ResultSet rows, int tenant) throws SQLException {
        if (!rows.next() || rows.getInt(1) != tenant) {
            throw new IllegalStateException("Tenant " + tenant + " got another's row, or none");
        }
        Integer last = lastTenantOfSession.put(rows.getLong(2), tenant);
        if (rows.next()) {
            throw new IllegalStateException("Tenant " + tenant + " also got another's row");
        }
        borrows.increment();
        if (last == null || last != tenant) {
            changes.increment();
        }
    }

    /** Returns the share of all borrows, warm-ups included, whose session had last served another tenant. */
    double percentChanged() {
        return 100.0 * changes.sum() / borrows.sum();
    }
}
