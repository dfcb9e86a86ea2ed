package dev.millpond.jdbc.generator;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Struct;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The source of one method that passes a call to the driver, and the rules that shape it. */
record Delegation(Target target, Method method) {
    /** Results that can reach the connection, so that the borrower gets a handle in their place. */
    private static final Set<Class<?>> WRAPPED = Set.of(
            Object.class,
            Object[].class,
            Statement.class,
            PreparedStatement.class,
            CallableStatement.class,
            ResultSet.class,
            DatabaseMetaData.class,
            ResultSetMetaData.class,
            ParameterMetaData.class,
            Array.class,
            Blob.class,
            Clob.class,
            NClob.class,
            SQLXML.class,
            Ref.class,
            Struct.class,
            InputStream.class,
            OutputStream.class,
            Reader.class,
            Writer.class);

    /** Arguments that may be handles, where a driver expects its own classes. */
    private static final Set<Class<?>> UNWRAPPED = Set.of(
            Object.class, Object[].class, Array.class, Blob.class, Clob.class, NClob.class, SQLXML.class, Ref.class);

    private static final Pattern TAKES_SQL = Pattern.compile("prepare.*|execute.*|addBatch");

    /** The calls on connections, statements and rows that may open a transaction. */
    private static final Pattern WORK = Pattern.compile(
            "execute.*|(insert|update|delete|refresh)Row|setSavepoint|[gs]et(Schema|Catalog)|create(.*lob|ArrayOf|Struct)");

    String source() {
        String deprecated = method.isAnnotationPresent(Deprecated.class) ? "@Deprecated\n" : "";
        return deprecated + "@Override\n" + signature() + " {\n" + body().indent(4) + "}\n";
    }

    String signature() {
        String parameters = IntStream.range(0, method.getParameterCount())
                .mapToObj(i -> name(method.getGenericParameterTypes()[i]) + " a" + i)
                .collect(Collectors.joining(", "));
        String thrown =
                Arrays.stream(method.getExceptionTypes()).map(Delegation::name).collect(Collectors.joining(", "));
        return "public " + typeParameters() + name(method.getGenericReturnType()) + " " + method.getName() + "("
                + parameters + ")" + (thrown.isEmpty() ? "" : " throws " + thrown);
    }

    private String typeParameters() {
        return Arrays.stream(method.getTypeParameters())
                .map(variable -> "<" + variable.getName() + " extends " + name(variable.getBounds()[0]) + "> ")
                .collect(Collectors.joining());
    }

    private static String name(java.lang.reflect.Type type) {
        return type.getTypeName().replaceAll("java\\.(lang|sql)\\.", "");
    }

    private String body() {
        if (!List.of(method.getExceptionTypes()).contains(SQLException.class)) {
            // The driver's version is a constant; setClientInfo is guarded by hand.
            return call(target.field());
        }
        if (readsColumn()) {
            return """
                    ResultSet current = rows;
                    if (current == null) {
                        throw closed();
                    }
                    try {
                    %s} catch (Throwable failure) {
                        loan.unjudgedFailures++;
                        failed(failure);
                        throw failure;
                    }
                    """.formatted(call("current").indent(4));
        }
        String delegate = target.isCurrentRows() ? "requireOpen(rows)" : target.field();
        String loan = target.type() == Connection.class ? "this" : "loan";
        return """
                %s
                try {
                %s} catch (Throwable failure) {
                    %s.unjudgedFailures++;
                    failed(failure);
                    throw failure;
                } finally {
                    %s();
                }
                """.formatted(
                        entry(), (preparation() + call(delegate)).indent(4), loan, isWork() ? "exitAfterWork" : "exit");
    }

    /** Starts the call, or says what it does once the borrow has ended. */
    private String entry() {
        if (method.getName().equals("free")) {
            return "if (!tryEnter()) {\n    return;\n}";
        }
        if (!mayWorkLate()) {
            return "enter();";
        }
        String late = "allowLate(\"" + method.getName() + "\");\n" + call(target.field())
                + (method.getReturnType() == void.class ? "return;\n" : "");
        return "if (!tryEnter()) {\n" + late.indent(4) + "}";
    }

    /** Facts of metadata, and rows that are in memory, need no session with some drivers. */
    private boolean mayWorkLate() {
        return target.isValue()
                && !isWork()
                && (target.type() == DatabaseMetaData.class || target.type() == ResultSet.class);
    }

    /** These run for every cell, so they check only that the result set is open. */
    private boolean readsColumn() {
        return target.isCurrentRows()
                && (method.getName().equals("wasNull")
                        || (method.getName().startsWith("get") && method.getParameterCount() > 0));
    }

    private boolean isWork() {
        if (target.type() == DatabaseMetaData.class) {
            return method.getReturnType() == ResultSet.class;
        }
        return target.field().equals("value")
                ? !method.getName().equals("free")
                : WORK.matcher(method.getName()).matches();
    }

    private String preparation() {
        boolean takesSql = TAKES_SQL.matcher(method.getName()).matches() && method.getParameterCount() > 0;
        return (takesSql ? "inspect(a0);\n" : "")
                + (method.getName().matches("execute.*|getMoreResults") ? "releaseResults();\n" : "");
    }

    private String call(String delegate) {
        Class<?> result = method.getReturnType();
        Class<?>[] types = method.getParameterTypes();
        String arguments = IntStream.range(0, types.length)
                .mapToObj(i -> UNWRAPPED.contains(types[i]) ? "Handles.driverValue(loan(), a" + i + ")" : "a" + i)
                .collect(Collectors.joining(", "));
        String call = delegate + "." + method.getName() + "(" + arguments + ")";
        if (result == void.class) {
            return call + ";\n";
        }
        if (result == Connection.class) {
            return "return loan().front();\n";
        }
        if (result == ResultSet.class) {
            return "return wrapRows(" + call + ");\n";
        }
        if (!WRAPPED.contains(result)) {
            return "return " + call + ";\n";
        }
        String type = method.getTypeParameters().length > 0 ? ", a" + (types.length - 1) : "";
        return "return Handles.wrap(loan(), " + call + type + ");\n";
    }
}
