package dev.millpond.jdbc.internal;

import dev.millpond.pool.PoolControl;
import dev.millpond.pool.Workload;

/** What answers an operator on behalf of a data source. Limits and workloads reach it only as the data source's settings. */
public interface InnerControl extends PoolControl {
    @Override
    default void resize(int min, int max) {
        throw new UnsupportedOperationException("The data source keeps the limits");
    }

    @Override
    default void addWorkload(Workload workload) {
        throw new UnsupportedOperationException("The data source keeps the workloads");
    }

    @Override
    default void removeWorkload(String name) {
        throw new UnsupportedOperationException("The data source keeps the workloads");
    }
}
