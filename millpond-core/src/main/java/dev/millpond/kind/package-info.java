/**
 * Kinds of pool that a configuration file can name. To add one, extend {@link dev.millpond.kind.ResourceKind} and
 * register the class as a provider of {@link dev.millpond.kind.PoolKind}.
 */
@NullMarked
package dev.millpond.kind;

import org.jspecify.annotations.NullMarked;
