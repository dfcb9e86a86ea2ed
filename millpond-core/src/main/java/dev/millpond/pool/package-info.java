/** Pools that lend expensive objects. Start at {@link dev.millpond.pool.Pool#builder}. */
@NullMarked
package dev.millpond.pool;

import org.jspecify.annotations.NullMarked;
