package dev.millpond.pool.internal;

import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.ResourceFactory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The user's factory, and which of its methods do anything, so that the pool skips the work around the others. */
final class Factory<T> {
    final ResourceFactory<T> user;
    final @Nullable RemoteFactory<T> remote;
    final boolean validates;
    final boolean resets;
    final boolean repairs;
    final boolean screens;

    Factory(ResourceFactory<T> user) {
        this.user = user;
        this.remote = user instanceof RemoteFactory<T> remoteFactory ? remoteFactory : null;
        this.validates = overrides("validate");
        this.resets = overrides("reset");
        this.repairs = overrides("repair");
        this.screens = remote != null && overrides("isLendable");
    }

    private boolean overrides(String method) {
        try {
            Class<?> author = user.getClass().getMethod(method, Object.class).getDeclaringClass();
            return author != ResourceFactory.class && author != RemoteFactory.class;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
        }
    }

    void abort(T resource) {
        try {
            if (remote != null) {
                remote.abort(resource);
            }
        } catch (Throwable ignored) {
            // Aborting is a last resort, and destroying follows either way.
        }
    }

    boolean isLendable(T resource) {
        try {
            return remote == null || remote.isLendable(resource);
        } catch (Throwable doubt) {
            return false;
        }
    }

    boolean isStopgap(T resource) {
        try {
            return remote != null && remote.isStopgap(resource);
        } catch (Throwable unknown) {
            return false;
        }
    }

    Failure examine(Throwable thrown, boolean ofCreation) {
        try {
            Refusal refusal = ofCreation && remote != null ? remote.refusal(thrown) : Refusal.UNREACHABLE;
            return new Failure(thrown, thrown.toString(), Objects.requireNonNull(refusal));
        } catch (Throwable unreadable) {
            return new Failure(thrown, thrown.getClass().getName(), Refusal.UNREACHABLE);
        }
    }
}
