package dev.millpond.examples.kinds;

import dev.millpond.corba.CorbaPoolBuilder;
import dev.millpond.pool.Pool;
import java.time.Duration;
import org.omg.CORBA.UserException;
import org.omg.CosNaming.NameComponent;
import org.omg.CosNaming.NamingContextExt;

/** Has a naming service split a name. Arguments: a reference to the service, and a name such as shop/orders. */
public final class CorbaExample {
    private CorbaExample() {}

    public static void main(String[] arguments) throws UserException, InterruptedException {
        for (NameComponent part : split(arguments[0], arguments[1])) {
            System.out.println(part.id);
        }
    }

    static NameComponent[] split(String reference, String name) throws UserException, InterruptedException {
        try (Pool<NamingContextExt> names = CorbaPoolBuilder.to(NamingContextExt.class, reference)
                .callTimeout(Duration.ofSeconds(10))
                .pool()
                .maxSize(4)
                .build()) {
            return names.call(context -> context.to_name(name));
        }
    }
}
