package dev.millpond.jdbc.internal.handle;

import java.util.Map;

/**
 * Makes another thread pass a full fence, by asking for its stack. The JVM stops a running thread for that, at a safepoint
 * or in a handshake with it or its carrier. A thread that has ended, or a virtual one that is unmounted, has published its
 * writes with its state, which is read first.
 */
final class Safepoints {
    private Safepoints() {}

    static void await(Thread thread) {
        if (!overridesGetStackTrace(thread)) {
            StackTraceElement[] unused = thread.getStackTrace();
        } else {
            // Only platform threads have subclasses, and this stops them all without calling any.
            Map<Thread, StackTraceElement[]> unused = Thread.getAllStackTraces();
            boolean unusedToo = thread.isAlive(); // If it was left out, this sees its end.
        }
    }

    private static boolean overridesGetStackTrace(Thread thread) {
        try {
            return thread.getClass().getMethod("getStackTrace").getDeclaringClass() != Thread.class;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
        }
    }
}
