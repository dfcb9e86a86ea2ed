/** Many pools from one file, an item class, and a kind of one's own. */
@NullMarked
package dev.millpond.examples.configuration;

import org.jspecify.annotations.NullMarked;
