package bea.jolt;

import java.util.HashMap;
import java.util.Map;

public class JoltSessionAttributes {
    public static final String APPADDRESS = "address";
    public static final String IDLETIMEOUT = "idle";
    public static final String RECVTIMEOUT = "receive";
    public static final String SENDTIMEOUT = "send";

    final Map<String, Object> values = new HashMap<>();

    public void setString(String name, String value) {
        values.put(name, value);
    }

    public void setInt(String name, int value) {
        values.put(name, value);
    }
}
