/**
 * A connection budget for all the pools of one database user. Each pool is a member, which shows an {@link
 * dev.millpond.jdbc.internal.fleet.Entry} on the server, reads those of the others, and works out the same shares as they do.
 */
@NullMarked
package dev.millpond.jdbc.internal.fleet;

import org.jspecify.annotations.NullMarked;
