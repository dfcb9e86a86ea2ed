/**
 * Spring Boot's auto-configuration of Millpond. One jar serves Boot 3.5 and 4: it orders itself by class name, and only
 * the classes named {@code Boot3...} and {@code Boot4...} touch the types that moved between the two.
 */
@NullMarked
package dev.millpond.spring;

import org.jspecify.annotations.NullMarked;
