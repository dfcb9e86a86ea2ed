/** Publishes pools as JMX beans. */
@NullMarked
package dev.millpond.jmx;

import org.jspecify.annotations.NullMarked;
