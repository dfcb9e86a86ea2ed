package dev.millpond.jdbc;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

/** A driver that no pool knows: it does nothing, records its calls, and answers as a test tells it to. */
final class SpyDriver {
    @FunctionalInterface
    interface Answer {
        Object answer(Object[] arguments) throws Throwable;
    }

    /** As {@code Connection.commit}. */
    final List<String> calls = new CopyOnWriteArrayList<>();

    final Set<Thread> callers = ConcurrentHashMap.newKeySet();
    final Map<String, Answer> answers = new ConcurrentHashMap<>();

    DataSource dataSource() {
        return make(DataSource.class);
    }

    void fail(String call, Throwable failure) {
        answers.put(call, arguments -> {
            throw failure;
        });
    }

    long count(String call) {
        return calls.stream().filter(call::equals).count();
    }

    <T> T make(Class<T> type) {
        Map<String, Object> state =
                Collections.synchronizedMap(new HashMap<>(Map.of("AutoCommit", true, "Valid", true)));
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.invoke(state, arguments);
                    }
                    String call = type.getSimpleName() + "." + method.getName();
                    calls.add(call);
                    callers.add(Thread.currentThread());
                    Answer answer = answers.get(call);
                    return answer != null ? answer.answer(arguments) : usual(state, method, arguments);
                }));
    }

    private Object usual(Map<String, Object> state, Method method, Object[] arguments) {
        String property = method.getName().replaceFirst("^(get|set|is)", "");
        Class<?> result = method.getReturnType();
        if (method.getName().equals("close")) {
            state.put("Closed", true);
        } else if (method.getName().startsWith("set") && result == void.class) {
            state.put(property, arguments[arguments.length - 1]);
        } else if (state.containsKey(property)) {
            return state.get(property);
        } else if (result.isInterface() && result.getPackageName().equals("java.sql")) {
            return make(result);
        }
        return zero(result);
    }

    static Object zero(Class<?> type) {
        return type.isPrimitive() && type != void.class
                ? java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0)
                : null;
    }
}
