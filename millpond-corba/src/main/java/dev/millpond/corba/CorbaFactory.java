package dev.millpond.corba;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.config.SettingsException;
import dev.millpond.pool.RemoteFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.omg.CORBA.ORB;

/** Resolves and looks after references. What the pool keeps is an ended proxy, which leads to its {@link Entry}. */
final class CorbaFactory<T> implements RemoteFactory<T> {
    private final Class<? extends T> type;
    private final Resolver<? extends T> resolver;
    private final Orbs orbs;

    CorbaFactory(Class<? extends T> type, Settings settings, @Nullable ORB orb) {
        if (!type.isInterface() || !org.omg.CORBA.Object.class.isAssignableFrom(type)) {
            throw new IllegalArgumentException(
                    type.getName() + " is not an interface that extends org.omg.CORBA.Object");
        }
        for (Setting<?> setting : CorbaSettings.OF_THE_ORB) {
            if (orb != null && settings.isSet(setting)) {
                throw new SettingsException(setting, " has no effect on an ORB that you supply");
            }
        }
        this.type = type;
        this.resolver =
                new Resolver<>(type, settings.get(CorbaSettings.REFERENCE).strip());
        this.orbs = new Orbs(settings, orb);
    }

    @Override
    public T create() throws InterruptedException {
        Orbs.Claim claim = orbs.claim();
        try {
            Entry entry = new Entry(resolveInterruptibly(claim.orb()), claim, resolver.toString());
            claim.noteResolved();
            T kept = entry.lend(type);
            entry.takeBack();
            return kept;
        } catch (Throwable failure) {
            claim.release();
            throw failure;
        }
    }

    /**
     * JacORB ignores interrupts, and an interrupt is how a closing pool ends a creation. So another thread makes the
     * calls, and it ends when the released ORB is destroyed.
     */
    private org.omg.CORBA.Object resolveInterruptibly(ORB orb) throws InterruptedException {
        CompletableFuture<org.omg.CORBA.Object> resolving =
                CompletableFuture.supplyAsync(() -> (org.omg.CORBA.Object) resolver.resolve(orb), task -> {
                    Thread thread = new Thread(task, Thread.currentThread().getName() + "-resolving");
                    thread.setDaemon(true);
                    thread.start();
                });
        try {
            return resolving.get();
        } catch (InterruptedException interrupt) {
            var unused = resolving.thenAccept(org.omg.CORBA.Object::_release);
            throw interrupt;
        } catch (ExecutionException wrapper) {
            throw wrapper.getCause() instanceof RuntimeException failure
                    ? failure
                    : new IllegalStateException("Cannot resolve " + resolver, wrapper.getCause());
        }
    }

    @Override
    public boolean validate(T reference) {
        return Entry.of(reference).exists();
    }

    @Override
    public T handle(T reference) {
        return Entry.of(reference).lend(type);
    }

    @Override
    public void reset(T reference) {
        Entry.of(reference).takeBack();
    }

    @Override
    public boolean isFatal(Throwable failure) {
        return Entry.isFatal(failure);
    }

    @Override
    public void abort(T reference) {
        Entry.of(reference).abort();
    }

    @Override
    public void destroy(T reference) {
        Entry.of(reference).destroy();
    }
}
