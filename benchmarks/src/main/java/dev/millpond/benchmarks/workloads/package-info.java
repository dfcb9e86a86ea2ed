/** Web requests and batch work on one pool. */
@NullMarked
package dev.millpond.benchmarks.workloads;

import org.jspecify.annotations.NullMarked;
