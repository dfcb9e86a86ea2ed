/** Pools of Oracle Tuxedo sessions, through the user's own Jolt client. */
@NullMarked
package dev.millpond.tuxedo;

import org.jspecify.annotations.NullMarked;
