/** Resource pools. */
@NullMarked
package dev.millpond.examples.pools;

import org.jspecify.annotations.NullMarked;
