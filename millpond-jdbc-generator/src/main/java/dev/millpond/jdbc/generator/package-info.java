/** Writes the plain delegation of the JDBC handles, as source, at build time. */
@NullMarked
package dev.millpond.jdbc.generator;

import org.jspecify.annotations.NullMarked;
