/** The {@code jdbc} type of configuration files. */
@NullMarked
package dev.millpond.jdbc.internal.kind;

import org.jspecify.annotations.NullMarked;
