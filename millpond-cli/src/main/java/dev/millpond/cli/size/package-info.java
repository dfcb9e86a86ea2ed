/** The size command: a sweep of pool sizes. */
@NullMarked
package dev.millpond.cli.size;

import org.jspecify.annotations.NullMarked;
