/** The command line's entry point. */
@NullMarked
package dev.millpond.cli;

import org.jspecify.annotations.NullMarked;
