/** The lending engine, which every kind of resource pool runs on. Not API. */
@NullMarked
package dev.millpond.pool.internal;

import org.jspecify.annotations.NullMarked;
