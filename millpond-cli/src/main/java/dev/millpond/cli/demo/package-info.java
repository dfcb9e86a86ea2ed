/** The demo command: a small service under a wave of traffic. */
@NullMarked
package dev.millpond.cli.demo;

import org.jspecify.annotations.NullMarked;
