package dev.millpond.socket;

/** An exchange that the pool has with the server: a handshake or a ping. It runs on a pool thread. */
@FunctionalInterface
public interface Conversation {
    /**
     * Sends what it has to and reads the whole reply. Throwing means that the socket is no good. A handshake throws
     * {@link javax.security.auth.login.LoginException} for a wrong login, which the pool then retries rarely.
     */
    void run(PooledSocket socket) throws Exception;
}
