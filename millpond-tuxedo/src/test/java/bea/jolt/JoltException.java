package bea.jolt;

/** The numbers are arbitrary, as the pool must go by the names. */
public class JoltException extends RuntimeException {
    public static final int TPEABORT = 501;
    public static final int TPEHAZARD = 502;
    public static final int TPEJOLT = 503;
    public static final int TPELIMIT = 504;
    public static final int TPENOENT = 505;
    public static final int TPEPERM = 506;
    public static final int TPEPROTO = 507;
    public static final int TPESVCERR = 508;
    public static final int TPESYSTEM = 509;
    public static final int TPETIME = 510;
    public static final int TPEINVAL = 511;

    private final int errno;

    JoltException(int errno, String message) {
        super(message);
        this.errno = errno;
    }

    public int getErrno() {
        return errno;
    }
}
