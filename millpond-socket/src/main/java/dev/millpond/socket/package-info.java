/** Pools of TCP and TLS sockets. */
@NullMarked
package dev.millpond.socket;

import org.jspecify.annotations.NullMarked;
