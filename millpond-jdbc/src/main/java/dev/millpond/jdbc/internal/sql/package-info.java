/** Recognises SQL that outlasts its statement. */
@NullMarked
package dev.millpond.jdbc.internal.sql;

import org.jspecify.annotations.NullMarked;
