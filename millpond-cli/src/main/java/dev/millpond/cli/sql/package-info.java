/** Runs a user's query against a user's database without harming it. */
@NullMarked
package dev.millpond.cli.sql;

import org.jspecify.annotations.NullMarked;
