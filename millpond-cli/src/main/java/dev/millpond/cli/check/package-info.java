/** The check command: reads a pools file and tries its pools. */
@NullMarked
package dev.millpond.cli.check;

import org.jspecify.annotations.NullMarked;
