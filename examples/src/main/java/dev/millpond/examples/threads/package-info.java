/** The examples of the page on thread pools. */
@NullMarked
package dev.millpond.examples.threads;

import org.jspecify.annotations.NullMarked;
