/** The code of the JDBC pages. */
@NullMarked
package dev.millpond.examples.jdbc;

import org.jspecify.annotations.NullMarked;
