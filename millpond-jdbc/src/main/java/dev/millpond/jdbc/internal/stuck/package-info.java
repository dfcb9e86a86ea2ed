/**
 * Frees calls that wait for a session which is gone. TCP keepalive finds a dead host or path. Where a proxy keeps the
 * socket alive, another connection asks the server about the session.
 */
@NullMarked
package dev.millpond.jdbc.internal.stuck;

import org.jspecify.annotations.NullMarked;
