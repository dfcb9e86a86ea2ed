/** Settings, each declared once and shared by the builders, the configuration file and the docs. */
@NullMarked
package dev.millpond.config;

import org.jspecify.annotations.NullMarked;
