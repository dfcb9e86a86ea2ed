package dev.millpond.tuxedo;

/** The types of field that Jolt carries. Its methods are named after them: setInt, addInt, getIntItemDef. */
enum FieldType {
    STRING("String", String.class, String.class),
    BYTES("Bytes", byte[].class, byte[].class),
    BYTE("Byte", Byte.class, byte.class),
    SHORT("Short", Short.class, short.class),
    INT("Int", Integer.class, int.class),
    FLOAT("Float", Float.class, float.class),
    DOUBLE("Double", Double.class, double.class);

    final String joltName;
    final Class<?> parameter;
    private final Class<?> boxed;

    FieldType(String joltName, Class<?> boxed, Class<?> parameter) {
        this.joltName = joltName;
        this.boxed = boxed;
        this.parameter = parameter;
    }

    static FieldType of(String field, Class<?> type) {
        for (FieldType candidate : values()) {
            if (candidate.boxed == type) {
                return candidate;
            }
        }
        throw new IllegalArgumentException("Field " + field + " cannot be a " + type.getTypeName()
                + ": Jolt carries String, byte[], Byte, Short, Integer, Float and Double");
    }
}
