package dev.millpond.corba;

import dev.millpond.pool.PoolException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.omg.CORBA.BAD_INV_ORDER;
import org.omg.CORBA.COMM_FAILURE;
import org.omg.CORBA.CompletionStatus;
import org.omg.CORBA.INTERNAL;
import org.omg.CORBA.INV_OBJREF;
import org.omg.CORBA.NO_RESPONSE;
import org.omg.CORBA.OBJECT_NOT_EXIST;
import org.omg.CORBA.OBJ_ADAPTER;
import org.omg.CORBA.TIMEOUT;
import org.omg.CORBA.TRANSIENT;

/** A resolved reference, and the proxies through which its borrowers reach it, one after another. */
final class Entry {
    /** The failures that speak of the reference or its connection, rather than of one call. */
    private static final List<Class<?>> FATAL = List.of(
            COMM_FAILURE.class,
            TRANSIENT.class,
            TIMEOUT.class,
            NO_RESPONSE.class,
            OBJECT_NOT_EXIST.class,
            OBJ_ADAPTER.class,
            INV_OBJREF.class,
            INTERNAL.class);

    private final org.omg.CORBA.Object stub;
    private final Orbs.Claim claim;
    private final String description;
    private volatile @Nullable Handle handle;
    private volatile @Nullable Throwable damage;

    Entry(org.omg.CORBA.Object stub, Orbs.Claim claim, String description) {
        this.stub = stub;
        this.claim = claim;
        this.description = description;
    }

    static boolean isFatal(Throwable failure) {
        return FATAL.contains(failure.getClass());
    }

    /** Returns the entry behind a proxy that {@link #lend} made. */
    static Entry of(Object proxy) {
        return ((Handle) Proxy.getInvocationHandler(proxy)).entry();
    }

    <T> T lend(Class<T> type) {
        Handle fresh = new Handle();
        handle = fresh;
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, fresh));
    }

    /**
     * Makes the current proxy inert.
     *
     * @throws PoolException saying why, if the reference must not be lent again
     */
    void takeBack() {
        if (endHandle()) {
            throw new PoolException(description + " came back while another thread was still calling it", null);
        }
        if (damage != null) {
            throw new PoolException(description + " failed, and is resolved again", damage);
        }
    }

    /** Tells whether a call is still running. */
    private boolean endHandle() {
        Handle current = handle;
        return current != null && current.calls.getAndSet(Handle.ENDED) > 0;
    }

    boolean exists() {
        return !stub._non_existent();
    }

    /** Fails the calls in progress, if no other reference needs the ORB. */
    void abort() {
        endHandle();
        claim.release();
    }

    void destroy() {
        endHandle();
        try {
            stub._release(); // JacORB keeps the connection until every stub is released.
        } finally {
            claim.release();
        }
    }

    private final class Handle implements InvocationHandler {
        /** Leaves room below for the calls that are still running to count down. */
        static final int ENDED = Integer.MIN_VALUE / 2;

        /** The calls in progress, or negative once the lease has ended, after which no call starts. */
        final AtomicInteger calls = new AtomicInteger();

        Entry entry() {
            return Entry.this;
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments)
                throws Throwable {
            if (method.getDeclaringClass() == Object.class) {
                return switch (method.getName()) {
                    case "equals" -> arguments != null && arguments[0] == proxy;
                    case "hashCode" -> System.identityHashCode(proxy);
                    default -> description;
                };
            }
            if (method.getName().equals("_release")) {
                return null; // The stub is the pool's to release.
            }
            if (calls.getAndUpdate(count -> count < 0 ? count : count + 1) < 0) {
                throw new BAD_INV_ORDER("The lease of " + description + " has ended", 0, CompletionStatus.COMPLETED_NO);
            }
            try {
                return call(method, arguments);
            } finally {
                calls.decrementAndGet();
            }
        }

        private @Nullable Object call(Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
            String name = method.getName();
            if (name.equals("_request") || name.equals("_create_request")) {
                // The request would hold the stub past the lease.
                throw new UnsupportedOperationException("Make dynamic requests on a _duplicate() of the reference");
            }
            try {
                Object result = method.invoke(stub, arguments);
                if (name.equals("_non_existent") && Boolean.TRUE.equals(result)) {
                    damage = new OBJECT_NOT_EXIST();
                }
                return result;
            } catch (InvocationTargetException wrapper) {
                Throwable failure = wrapper.getCause() == null ? wrapper : wrapper.getCause();
                if (isFatal(failure)) {
                    damage = failure;
                }
                throw failure;
            }
        }
    }
}
