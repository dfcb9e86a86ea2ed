/** Pools of sockets, CORBA references and Tuxedo sessions. */
@NullMarked
package dev.millpond.examples.kinds;

import org.jspecify.annotations.NullMarked;
