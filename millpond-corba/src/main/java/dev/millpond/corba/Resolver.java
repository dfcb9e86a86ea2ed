package dev.millpond.corba;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millpond.pool.PoolException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import org.jspecify.annotations.Nullable;
import org.omg.CORBA.ORB;
import org.omg.CORBA.SystemException;
import org.omg.CORBA.UserException;
import org.omg.CosNaming.NamingContextExtHelper;

/**
 * Turns a reference in text into a typed stub of an object that answers. It asks the naming service itself, because
 * JacORB reports every failure of a corbaname as the same BAD_PARAM.
 */
final class Resolver<T> {
    private static final String CORBANAME = "corbaname:";

    private final Class<T> type;
    private final Method narrow;
    private final String description;

    /** The object's own IOR or corbaloc, or that of its naming service if {@link #name} is not empty. */
    private final String location;

    private final String name;

    Resolver(Class<T> type, String reference) {
        this.type = type;
        this.narrow = narrowOf(type);
        // An IOR is long, and whoever has it may call the object.
        this.description = type.getSimpleName() + " at " + (reference.startsWith("IOR:") ? "its IOR" : reference);
        if (reference.startsWith(CORBANAME)) {
            String[] parts = reference.substring(CORBANAME.length()).split("#", 2);
            this.location = "corbaloc:" + parts[0] + (parts[0].contains("/") ? "" : "/NameService");
            this.name = parts.length == 1 ? "" : URLDecoder.decode(parts[1].replace("+", "%2B"), UTF_8);
        } else {
            this.location = reference;
            this.name = "";
        }
    }

    private static Method narrowOf(Class<?> type) {
        try {
            return Class.forName(type.getName() + "Helper", false, type.getClassLoader())
                    .getMethod("narrow", org.omg.CORBA.Object.class);
        } catch (ReflectiveOperationException missing) {
            throw new IllegalArgumentException(
                    type.getName() + " has no Helper class with a narrow method, which an IDL compiler makes", missing);
        }
    }

    /** Resolves, narrows and probes; the first two alone succeed while the server is down. */
    T resolve(ORB orb) {
        org.omg.CORBA.Object found = find(orb);
        try {
            if (found._non_existent()) {
                throw failure("its server no longer has the object", null);
            }
            return narrow(found);
        } catch (RuntimeException failure) {
            found._release();
            throw failure instanceof SystemException ? failure("its server failed with " + failure, failure) : failure;
        }
    }

    private org.omg.CORBA.Object find(ORB orb) {
        org.omg.CORBA.Object located;
        try {
            located = present(orb.string_to_object(location));
        } catch (SystemException failure) {
            throw failure("the ORB cannot read the reference", failure);
        }
        if (name.isEmpty()) {
            return located;
        }
        try {
            return present(NamingContextExtHelper.narrow(located).resolve_str(name));
        } catch (UserException failure) {
            throw failure("the naming service does not know the name", failure);
        } catch (SystemException failure) {
            throw failure("the naming service failed with " + failure, failure);
        } finally {
            located._release();
        }
    }

    private org.omg.CORBA.Object present(org.omg.CORBA.@Nullable Object reference) {
        if (reference == null) {
            throw failure("the reference is nil", null);
        }
        return reference;
    }

    private T narrow(org.omg.CORBA.Object found) {
        try {
            return type.cast(narrow.invoke(null, found));
        } catch (InvocationTargetException failure) {
            throw failure("it cannot be narrowed to " + type.getName(), failure.getCause());
        } catch (IllegalAccessException failure) {
            throw failure("the package of " + type.getName() + " is not exported", failure);
        }
    }

    private PoolException failure(String why, @Nullable Throwable cause) {
        return new PoolException("Cannot resolve " + description + ": " + why, cause);
    }

    @Override
    public String toString() {
        return description;
    }
}
