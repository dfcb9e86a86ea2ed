/** Micrometer meters for pools. */
@NullMarked
package dev.millpond.micrometer;

import org.jspecify.annotations.NullMarked;
