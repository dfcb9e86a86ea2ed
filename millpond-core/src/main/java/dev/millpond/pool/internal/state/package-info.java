/**
 * The state behind the engine's lock. Nothing here takes that lock, waits or runs user code, but for a {@code FactoryCall}
 * on its helper. An owner commands its parts; a part answers, and knows neither its owner nor its siblings. Not API.
 */
@NullMarked
package dev.millpond.pool.internal.state;

import org.jspecify.annotations.NullMarked;
