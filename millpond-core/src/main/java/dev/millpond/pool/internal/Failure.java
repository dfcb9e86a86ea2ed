package dev.millpond.pool.internal;

import dev.millpond.pool.RemoteFactory.Refusal;

/** What a factory threw, with all that takes user code to learn about it, so that none runs under the pool's lock. */
record Failure(Throwable cause, String text, Refusal refusal) {}
