/** Tools for testing pools, and code that uses them, against time and faults. Everything listens on loopback only. */
@NullMarked
package dev.millpond.testkit;

import org.jspecify.annotations.NullMarked;
