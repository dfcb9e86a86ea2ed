/** A JDBC connection pool that takes the configuration of HikariCP; see {@link dev.millpond.jdbc.MillpondDataSource}. */
@NullMarked
package dev.millpond.jdbc;

import org.jspecify.annotations.NullMarked;
