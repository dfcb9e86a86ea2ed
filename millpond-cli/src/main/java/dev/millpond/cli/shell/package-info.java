/** What every command needs of the process: flags, errors, secrets and Ctrl-C. */
@NullMarked
package dev.millpond.cli.shell;

import org.jspecify.annotations.NullMarked;
