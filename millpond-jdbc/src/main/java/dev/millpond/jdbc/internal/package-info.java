/** The pool behind the data source, and how it is configured. */
@NullMarked
package dev.millpond.jdbc.internal;

import org.jspecify.annotations.NullMarked;
