package bea.jolt;

public class ApplicationException extends RuntimeException {
    ApplicationException() {
        super("application level service failure");
    }
}
