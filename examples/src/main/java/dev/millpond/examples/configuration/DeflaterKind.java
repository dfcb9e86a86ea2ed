package dev.millpond.examples.configuration;

import dev.millpond.config.Setting;
import dev.millpond.config.Settings;
import dev.millpond.kind.ResourceKind;
import dev.millpond.pool.ResourceFactory;
import java.util.List;
import java.util.zip.Deflater;

/** A kind for a class that cannot be made an item: compressors, which hold native memory. */
public final class DeflaterKind extends ResourceKind<Deflater> {
    private static final Setting<Integer> LEVEL = Setting.integer("level", 6, 0, 9, "How hard to compress.");

    public DeflaterKind() {
        super("deflater", Deflater.class, List.of(LEVEL));
    }

    @Override
    protected ResourceFactory<Deflater> factory(Settings settings, ClassLoader loader) {
        return new ResourceFactory<>() {
            @Override
            public Deflater create() {
                return new Deflater(settings.get(LEVEL));
            }

            @Override
            public void reset(Deflater deflater) {
                deflater.reset();
            }

            @Override
            public void destroy(Deflater deflater) {
                deflater.end();
            }
        };
    }
}
