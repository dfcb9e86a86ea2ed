/** Many named pools from one file. Start with {@link dev.millpond.manager.PoolManager}. */
@NullMarked
package dev.millpond.manager;

import org.jspecify.annotations.NullMarked;
