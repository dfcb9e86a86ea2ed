/** A sizing policy of one's own. */
@NullMarked
package dev.millpond.examples.sizing;

import org.jspecify.annotations.NullMarked;
