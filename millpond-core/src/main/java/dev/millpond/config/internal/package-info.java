/** What Millpond's modules share to declare settings, read their values and word errors. Not for users. */
@NullMarked
package dev.millpond.config.internal;

import org.jspecify.annotations.NullMarked;
