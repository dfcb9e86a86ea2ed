package dev.millpond.testkit;

import dev.millpond.config.Settings;
import dev.millpond.pool.Pool;
import dev.millpond.pool.ResourceFactory;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;

/** The engine alone, with a user's factory of plain sockets. */
class CoreContractTest extends PoolContract<Socket> {
    @AutoClose
    private final RedisServer redis = RedisServer.launch();

    @Override
    protected PoolUnderTest<Socket> open(Settings settings) {
        ResourceFactory<Socket> factory = new ResourceFactory<>() {
            @Override
            public Socket create() throws IOException {
                return new Socket(redis.host(), redis.port());
            }

            @Override
            public boolean validate(Socket socket) throws IOException {
                Ping.roundTrip(socket);
                return true;
            }

            @Override
            public boolean isFatal(Throwable failure) {
                return failure instanceof IOException;
            }
        };
        return PoolUnderTest.of(Pool.builder(factory).settings(settings).build());
    }

    @Override
    protected void use(Socket socket) throws IOException {
        Ping.roundTrip(socket);
    }

    @Override
    protected void killServer() {
        redis.kill();
    }

    @Override
    protected void startServer() {
        redis.start();
    }
}
