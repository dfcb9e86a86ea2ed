/** How processes share one user's connection limit, and what that costs the server. */
@NullMarked
package dev.millpond.benchmarks.fleet;

import org.jspecify.annotations.NullMarked;
