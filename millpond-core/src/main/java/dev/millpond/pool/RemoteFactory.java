package dev.millpond.pool;

/**
 * A factory for resources that talk to a server, with the further things that a pool needs to know about those.
 *
 * @param <T> the resource
 */
public interface RemoteFactory<T> extends ResourceFactory<T> {
    /** Why a server gave no new resource, which decides how the pool retries. */
    enum Refusal {
        /** It is down or unreachable: retry often, to resume within a second of its return. */
        UNREACHABLE,
        /** It has too many clients: keep serving on what there is, and stop growing for a while. */
        BUSY,
        /** The login is wrong: retry rarely, so as not to lock the account. */
        CREDENTIALS
    }

    /** Sorts a failure of {@link #create()}. */
    default Refusal refusal(Throwable failure) {
        return Refusal.UNREACHABLE;
    }

    /**
     * Tells whether the factory now has another login than the one that was last refused, as after a secret has been rotated.
     * While logins are refused the pool asks this once or twice a second, on a pool thread, and a yes ends its back-off.
     */
    default boolean hasNewLogin() throws Exception {
        return false;
    }

    /**
     * Looks at a resource just before each lending, on the borrower's thread. Must not block. If it says no or throws,
     * the resource counts as broken and the borrower gets another, within the same deadline.
     */
    default boolean isLendable(T resource) {
        return true;
    }

    /**
     * Returns what one borrower sees of the resource: a fresh object that {@link #reset} can make inert. It runs on the
     * borrower's thread and must not block. The other methods get the resource, never the handle.
     */
    default T handle(T resource) {
        return resource;
    }

    /**
     * Tells whether this resource's reset needs the server. If so it runs on a pool thread, and the borrower waits for
     * it no longer than {@code resetTimeout}. Must not block.
     */
    default boolean resetMayBlock(T resource) {
        return false;
    }

    /**
     * Asks the server to stop a borrower's work, which it may carry on with after {@link #abort}. It runs on a pool thread
     * before a resource is aborted and destroyed. The pool waits half a second for this, and as long for the abort.
     */
    default void cancel(T resource) throws Exception {}

    /**
     * Makes calls that are blocked on the resource fail. It runs on a pool thread, beside those calls, when the pool
     * gives up on a check, a reset, a holder or {@link #destroy} itself.
     */
    default void abort(T resource) throws Exception {}

    /**
     * Tells whether a resource that was just created or checked is only a stopgap, such as a connection to a demoted
     * primary. The pool lends stopgaps but keeps trying, with back-off, to replace one; once it gets a proper resource
     * it replaces them all.
     */
    default boolean isStopgap(T resource) {
        return false;
    }
}
