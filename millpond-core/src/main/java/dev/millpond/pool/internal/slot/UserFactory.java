package dev.millpond.pool.internal.slot;

import dev.millpond.pool.RemoteFactory;
import dev.millpond.pool.RemoteFactory.Refusal;
import dev.millpond.pool.ResourceFactory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A user's factory, and what can be known of it without calling it. */
public final class UserFactory<T> {
    public final ResourceFactory<T> user;

    /** The same factory, if it is a remote one. */
    public final @Nullable RemoteFactory<T> remote;

    /** The same factory, if it watches its holders' waits. */
    public final @Nullable WaitWatcher<T> watcher;

    public final Capabilities capabilities;
    public final boolean cancels;
    public final boolean watchesLogin;

    @SuppressWarnings("unchecked")
    public UserFactory(ResourceFactory<T> user) {
        this.user = user;
        this.remote = user instanceof RemoteFactory<T> remoteFactory ? remoteFactory : null;
        this.watcher = user instanceof WaitWatcher<?> watching ? (WaitWatcher<T>) watching : null;
        this.capabilities = Capabilities.ofFactory(user);
        this.cancels = remote != null && Capabilities.overrides(user, "cancel", Object.class);
        this.watchesLogin = remote != null && Capabilities.overrides(user, "hasNewLogin");
    }

    @SuppressWarnings("unchecked")
    public Capabilities capabilitiesOf(T resource) {
        return user instanceof Capabilities.Wrapper<?> wrapper
                ? ((Capabilities.Wrapper<T>) wrapper).capabilitiesOf(resource)
                : capabilities;
    }

    public boolean isStopgap(T resource) {
        try {
            return remote != null && remote.isStopgap(resource);
        } catch (Throwable unknown) {
            return false;
        }
    }

    public Refusal refusal(Throwable failure) {
        try {
            return remote == null ? Refusal.UNREACHABLE : Objects.requireNonNull(remote.refusal(failure));
        } catch (Throwable unknown) {
            return Refusal.UNREACHABLE;
        }
    }

    public boolean isFatal(Throwable failure) {
        try {
            return user.isFatal(failure);
        } catch (Throwable unknown) {
            return true; // The borrower's own failure is the one to throw, and a resource in doubt must not be lent.
        }
    }
}
