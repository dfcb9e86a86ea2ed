/** What borrowers hold: handles that stop working when their connection goes back. */
@NullMarked
package dev.millpond.jdbc.internal.handle;

import org.jspecify.annotations.NullMarked;
