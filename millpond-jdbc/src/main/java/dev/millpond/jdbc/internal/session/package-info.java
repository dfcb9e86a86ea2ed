/** Physical connections: how they are opened, checked, cleaned and closed. */
@NullMarked
package dev.millpond.jdbc.internal.session;

import org.jspecify.annotations.NullMarked;
