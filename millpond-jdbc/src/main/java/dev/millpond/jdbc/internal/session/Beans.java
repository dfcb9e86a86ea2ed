package dev.millpond.jdbc.internal.session;

import dev.millpond.config.Durations;
import dev.millpond.config.Secrets;
import dev.millpond.config.Setting;
import dev.millpond.config.internal.Conversions;
import dev.millpond.config.internal.Spelling;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes objects from class names and sets their properties from text, by HikariCP's rules. */
public final class Beans {
    private static final Pattern MILLIS = Pattern.compile("[+-]?\\d+");
    private static final Pattern UNESCAPED_COMMA = Pattern.compile("(?<!\\\\),");

    private Beans() {}

    /** Returns the loader for classes that settings name. */
    public static ClassLoader contextLoader() {
        return Objects.requireNonNullElse(Thread.currentThread().getContextClassLoader(), Beans.class.getClassLoader());
    }

    /**
     * Makes an instance of the class that a property names. A class of the wrong type runs none of its code.
     *
     * @throws IllegalArgumentException if that fails
     */
    public static <T> T create(String property, String className, Class<T> type, ClassLoader loader) {
        try {
            Class<?> named = load(className.strip(), loader);
            if (!type.isAssignableFrom(named)) {
                throw new IllegalArgumentException(property + ": " + className + " must implement " + type.getName());
            }
            return type.cast(named.getDeclaredConstructor().newInstance());
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(property + ": " + className + " is not on the class path", e);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new IllegalArgumentException(property + ": cannot make a " + type.getName() + " of " + className, e);
        }
    }

    private static Class<?> load(String className, ClassLoader loader) throws ClassNotFoundException {
        try {
            return Class.forName(className, false, loader);
        } catch (ClassNotFoundException elsewhere) {
            return Class.forName(className, false, Beans.class.getClassLoader());
        }
    }

    /**
     * Sets a property.
     *
     * @throws IllegalArgumentException if there is none of that name, naming the nearest, or if the value does not fit
     */
    public static void set(Object bean, String name, Object value, ClassLoader loader) {
        Method setter = setters(bean)
                .filter(method -> method.getName().substring(3).equalsIgnoreCase(name))
                .min(Comparator.comparing((Method method) -> !method.getParameterTypes()[0].isInstance(value))
                        .thenComparing(Method::toString))
                .orElseThrow(() -> unknown(bean, name));
        Object argument = convert(name, value, setter.getParameterTypes()[0], loader);
        try {
            setter.invoke(bean, argument);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof IllegalArgumentException refused
                    ? refused
                    : new IllegalArgumentException("Cannot set " + name + ": " + e.getCause(), e.getCause());
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException("Cannot set " + name + ": " + e.getMessage(), e);
        }
    }

    /** Tells whether a bean has a setter for a property. */
    public static boolean has(Object bean, String name) {
        return setters(bean).map(Beans::propertyOf).anyMatch(name::equalsIgnoreCase);
    }

    /** Reads a setting's value by the same rules as a property's. */
    public static <T> T valueOf(Setting<T> setting, Object value) {
        return setting.type().cast(convert(setting.name(), value, setting.type(), contextLoader()));
    }

    private static Stream<Method> setters(Object bean) {
        return Arrays.stream(bean.getClass().getMethods())
                .filter(method -> method.getName().matches("set.+") && method.getParameterCount() == 1);
    }

    private static Object convert(String name, Object value, Class<?> declared, ClassLoader loader) {
        Class<?> type = MethodType.methodType(declared).wrap().returnType();
        if (type.isInstance(value)) {
            return value;
        }
        String text = value instanceof char[] chars ? new String(chars) : value.toString();
        String word = text.strip();
        try {
            return switch (type.getSimpleName()) {
                case "String", "Integer", "List" -> Conversions.parse(type, text);
                case "char[]" -> text.toCharArray();
                case "Short" -> Short.valueOf(word);
                case "Long" -> time(word).toMillis();
                case "Duration" -> time(word);
                case "Boolean" -> flag(name, word);
                case "int[]" ->
                    items(word).map(String::strip).mapToInt(Integer::parseInt).toArray();
                case "String[]" -> items(text).toArray(String[]::new);
                default ->
                    type.isEnum()
                            ? Conversions.parse(type, word)
                            : create(
                                    name,
                                    value instanceof String
                                            ? word
                                            : value.getClass().getName(),
                                    type,
                                    loader);
            };
        } catch (NumberFormatException notANumber) {
            throw new IllegalArgumentException(name + " must be a whole number, but is " + show(name, text));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(name + " cannot be " + show(name, text) + ": " + e.getMessage(), e);
        }
    }

    private static String show(String name, String text) {
        return Secrets.isSecretName(name) ? Secrets.MASK : '"' + Secrets.mask(text) + '"';
    }

    /** To HikariCP a bare number is milliseconds. */
    private static Duration time(String word) {
        return MILLIS.matcher(word).matches() ? Duration.ofMillis(Long.parseLong(word)) : Durations.parse(word);
    }

    /** To HikariCP any word but "true" is false, even "yes". */
    private static boolean flag(String name, String word) {
        if (!word.equalsIgnoreCase("true") && !word.equalsIgnoreCase("false")) {
            Warnings.replaced(name, show(name, word), false);
        }
        return Boolean.parseBoolean(word);
    }

    private static Stream<String> items(String text) {
        return text.isEmpty()
                ? Stream.of()
                : UNESCAPED_COMMA.splitAsStream(text).map(item -> item.replaceAll("\\\\(.)", "$1"));
    }

    private static IllegalArgumentException unknown(Object bean, String name) {
        String hint = Spelling.nearest(
                        name, setters(bean).map(Beans::propertyOf).sorted().toList())
                .map(nearest -> "; the nearest is " + nearest)
                .orElse("");
        return new IllegalArgumentException(bean.getClass().getSimpleName() + " has no property " + name + hint);
    }

    private static String propertyOf(Method setter) {
        return Character.toLowerCase(setter.getName().charAt(3))
                + setter.getName().substring(4);
    }
}
