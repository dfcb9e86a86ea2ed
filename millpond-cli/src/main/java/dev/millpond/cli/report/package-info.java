/** Self-contained HTML pages. */
@NullMarked
package dev.millpond.cli.report;

import org.jspecify.annotations.NullMarked;
