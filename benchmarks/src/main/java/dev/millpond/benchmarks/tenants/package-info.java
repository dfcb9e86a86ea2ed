/** Many tenants on one pool. */
@NullMarked
package dev.millpond.benchmarks.tenants;

import org.jspecify.annotations.NullMarked;
