package com.example;

import dev.millpond.pool.PoolItem;
import java.util.Map;

/** An item of a user's, outside Millpond's packages. */
public final class ParserItem implements PoolItem {
    private String grammar;

    @Override
    public void open(Map<String, String> settings) {
        grammar = settings.get("grammar");
    }

    public String grammar() {
        return grammar;
    }
}
