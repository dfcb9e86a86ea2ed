/** What both kinds of pool report, and the policies that size them. */
@NullMarked
package dev.millpond.monitor;

import org.jspecify.annotations.NullMarked;
