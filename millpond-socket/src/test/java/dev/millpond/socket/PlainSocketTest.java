package dev.millpond.socket;

import dev.millpond.testkit.RedisServer;

class PlainSocketTest extends SocketContract {
    PlainSocketTest() {
        super(RedisServer.launch());
    }

    @Override
    SocketPoolBuilder sockets() {
        return Redis.plain(redis);
    }
}
