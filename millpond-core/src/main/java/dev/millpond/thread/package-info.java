/** A pool of threads that runs many short tasks. */
@NullMarked
package dev.millpond.thread;

import org.jspecify.annotations.NullMarked;
