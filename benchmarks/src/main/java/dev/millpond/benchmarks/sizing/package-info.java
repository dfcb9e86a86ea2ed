/** The sizing policies on real servers and threads, beside HikariCP and ThreadPoolExecutor. */
@NullMarked
package dev.millpond.benchmarks.sizing;

import org.jspecify.annotations.NullMarked;
