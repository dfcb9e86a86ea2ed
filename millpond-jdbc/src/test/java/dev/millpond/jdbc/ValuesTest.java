package dev.millpond.jdbc;

import static dev.millpond.jdbc.Sql.execute;
import static dev.millpond.jdbc.Sql.query;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGResultSetMetaData;
import org.postgresql.jdbc.PgArray;

/** Values that outlive their borrow work as on HikariCP, unless they need the session. */
class ValuesTest extends PoolTestBase {
    private static final String REFUSAL = "after its connection had gone back";

    @FunctionalInterface
    private interface Step<A, R> {
        R run(A argument) throws Exception;
    }

    /** Runs a program on both pools, and returns the result that they agree on. */
    private Object onBothPools(Db db, Step<DataSource, Object> program) throws Exception {
        MillpondDataSource pool = pool(db);
        try (HikariDataSource peer = new HikariDataSource()) {
            peer.setJdbcUrl(pool.getJdbcUrl());
            peer.setUsername(pool.getUsername());
            peer.setPassword(pool.getPassword());
            peer.setMaximumPoolSize(1);
            Object result = program.run(pool);
            assertThat(result).isEqualTo(program.run(peer));
            assertThat(logged(REFUSAL)).isEmpty();
            return result;
        }
    }

    private static <T> T borrowing(DataSource pool, Step<Connection, T> step) throws Exception {
        try (Connection connection = pool.getConnection()) {
            return step.run(connection);
        }
    }

    private static <T> T firstRow(DataSource pool, String sql, Step<ResultSet, T> mapper) throws Exception {
        return borrowing(pool, connection -> {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery(sql)) {
                assertThat(rows.next()).isTrue();
                return mapper.run(rows);
            }
        });
    }

    private static List<String> column(ResultSet rows, int column) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(String.valueOf(rows.getObject(column)));
        }
        return values;
    }

    /** Runs the calls while the next borrower has the connection, and asks the server whether it heard of them. */
    private static void assertSendsNothing(Db db, DataSource pool, Step<Connection, Object> calls) throws Exception {
        try (Connection next = pool.getConnection()) {
            String id = query(next, db.sessionId());
            String lastRequest = db == Db.POSTGRES
                    ? "SELECT query_start || query FROM pg_stat_activity WHERE pid = " + id
                    : "SELECT query_id FROM information_schema.processlist WHERE id = " + id;
            String before = db.server().query(lastRequest);
            calls.run(next);
            assertThat(db.server().query(lastRequest)).isNotNull().isEqualTo(before);
        }
    }

    private static Object callEveryGetter(Class<?> type, Object value) {
        for (Method method : type.getDeclaredMethods()) {
            Object[] arguments = Arrays.stream(method.getParameterTypes())
                    .map(each -> each == int.class || each == long.class ? (Object) 1 : SpyDriver.zero(each))
                    .toArray();
            if (!method.getName().equals("free")) {
                var unused = catchThrowable(() -> method.invoke(value, arguments));
            }
        }
        return value.toString();
    }

    private static String newEnum() throws SQLException {
        String type = Db.newName();
        Db.postgres().execute("CREATE TYPE " + type + " AS ENUM ('red', 'blue')");
        return type;
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "varchar", "enum"})
    void anArrayIsReadPrintedCastAndBoundAfterItsBorrow(String kind) throws Exception {
        String type = kind.equals("enum") ? newEnum() : kind;
        Object seen = onBothPools(Db.POSTGRES, pool -> {
            PgArray array = (PgArray) firstRow(pool, "SELECT '{red,blue}'::" + type + "[]", rows -> rows.getObject(1));
            String bound = borrowing(pool, connection -> {
                PreparedStatement statement = connection.prepareStatement("SELECT unnest(?)");
                statement.setArray(1, array);
                return column(statement.executeQuery(), 1).toString();
            });
            return array + " " + Arrays.toString((Object[]) array.getArray()) + column(array.getResultSet(), 2) + bound;
        });
        assertThat(seen).isEqualTo("{red,blue} [red, blue][red, blue][red, blue]");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "H2"})
    void anArrayMadeInOneBorrowIsBoundInAnother(Db db) throws Exception {
        Object found = onBothPools(db, pool -> {
            Array ids = borrowing(pool, connection -> connection.createArrayOf("int4", new Integer[] {2, 3}));
            return borrowing(pool, connection -> {
                PreparedStatement statement = connection.prepareStatement("SELECT 3 = ANY(?)");
                statement.setObject(1, ids);
                return column(statement.executeQuery(), 1);
            });
        });
        assertThat(found).isEqualTo(List.of("true"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'{red}'::%s[]",
                "'{{red}}'::%s[]",
                "ARRAY[gen_random_uuid()]",
                "'{c}'::refcursor[]",
                "'{1}'::oid[]"
            })
    void nothingThatALateArrayLeadsToReachesTheNextBorrower(String value) throws Exception {
        MillpondDataSource pool = pool(Db.POSTGRES);
        Array array = firstRow(pool, "SELECT " + value.replace("%s", newEnum()), rows -> rows.getArray(1));
        assertSendsNothing(Db.POSTGRES, pool, next -> {
            callEveryGetter(Array.class, array);
            ResultSet rows = array.getResultSet();
            List<Callable<Object>> routes = List.of(
                    rows::next,
                    () -> rows.getObject(2),
                    () -> rows.getBlob(2).length(),
                    () -> rows.getMetaData().isNullable(2),
                    () -> rows.getStatement().execute("SELECT 1"),
                    () -> query(rows.getStatement().getConnection(), "SELECT 1"));
            return routes.stream().map(route -> catchThrowable(route::call)).toList();
        });
    }

    @Test
    void lateValuesOfAUsersTypeNeedNoSessionAfterTheSearchPathHasChanged() throws Exception {
        MillpondDataSource pool = pool(Db.POSTGRES);
        String type = newEnum();
        Array array = firstRow(pool, "SELECT '{red}'::" + type + "[]", rows -> rows.getArray(1));
        ResultSetMetaData columns = firstRow(pool, "SELECT 'red'::" + type, ResultSet::getMetaData);
        ParameterMetaData parameters = borrowing(
                pool,
                connection -> connection.prepareStatement("SELECT ?::" + type).getParameterMetaData());
        execute(pool, "SET search_path = pg_catalog");

        assertSendsNothing(Db.POSTGRES, pool, next -> {
            assertThat(array.getArray()).isEqualTo(new String[] {"red"});
            assertThat(array.getBaseType()).isEqualTo(Types.VARCHAR);
            ResultSet rows = array.getResultSet();
            rows.next();
            assertThat(rows.getObject(2)).isEqualTo("red");
            assertThat(rows.getMetaData().getColumnTypeName(2)).isEqualTo(type);
            assertThat(columns.getColumnTypeName(1)).isEqualTo(type);
            assertThat(parameters.getParameterTypeName(1)).isEqualTo(type);
            callEveryGetter(ResultSetMetaData.class, rows.getMetaData());
            callEveryGetter(ParameterMetaData.class, parameters);
            return callEveryGetter(ResultSetMetaData.class, columns);
        });
    }

    @Test
    void rowsOfMetadataDescribeTheirColumnsAfterTheBorrow() throws Exception {
        MillpondDataSource pool = pool(Db.POSTGRES);
        ResultSet schemas =
                borrowing(pool, connection -> connection.getMetaData().getSchemas());

        assertSendsNothing(Db.POSTGRES, pool, next -> {
            assertThat(schemas.getMetaData().getColumnType(1)).isEqualTo(Types.VARCHAR);
            return callEveryGetter(ResultSetMetaData.class, schemas.getMetaData());
        });
    }

    @Test
    void anArraysRowsLeadBackToTheBorrowersHandle() throws Exception {
        try (Connection connection = pool(Db.POSTGRES).getConnection()) {
            ResultSet rows = connection.createArrayOf("int4", new Integer[] {1}).getResultSet();
            assertThat(rows.getStatement().getConnection()).isSameAs(connection);
        }
    }

    @Test
    void anArrayOfAnUnknownDriverIsKeptAsACopy() throws Exception {
        SpyDriver driver = new SpyDriver();
        driver.answers.put("Array.getArray", arguments -> new Integer[] {1, 2});
        driver.answers.put("Array.getBaseType", arguments -> Types.INTEGER);
        driver.answers.put("Array.getBaseTypeName", arguments -> "int4");
        Array array = borrowing(pool(driver.dataSource()), connection -> connection.createArrayOf("int4", null));
        driver.calls.clear();
        assertThat(array.getArray()).isEqualTo(new Integer[] {1, 2});
        assertThat(array.getBaseType()).isEqualTo(Types.INTEGER);
        assertThat(array.toString()).doesNotContain("closed");
        try (Connection other = pool(Db.H2).getConnection()) {
            PreparedStatement statement = other.prepareStatement("SELECT 2 = ANY(?)");
            statement.setArray(1, array);
            assertThat(column(statement.executeQuery(), 1)).containsExactly("true");
        }
        assertThat(driver.calls).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"H2", "MARIADB", "CONNECTOR_J"})
    void largeObjectsInMemoryAreReadAfterTheirBorrow(Db db) throws Exception {
        String table = Db.newName();
        Object seen = onBothPools(db, pool -> {
            execute(
                    pool,
                    "CREATE TABLE IF NOT EXISTS " + table + " (b BLOB, c " + (db == Db.H2 ? "CLOB)" : "TEXT)"),
                    "INSERT INTO " + table + " VALUES (X'6869', 'hi')");
            Blob blob = firstRow(pool, "SELECT b FROM " + table, rows -> rows.getBlob(1));
            Clob clob = firstRow(pool, "SELECT c FROM " + table, rows -> rows.getClob(1));
            Reader text = firstRow(pool, "SELECT c FROM " + table, rows -> rows.getCharacterStream(1));
            return List.of(
                    blob.getClass(),
                    clob.getClass(),
                    new String(blob.getBytes(1, 2), UTF_8)
                            + clob.getSubString(1, 2)
                            + new BufferedReader(text).readLine());
        });
        assertThat(((List<?>) seen).get(2)).isEqualTo("hihihi");
    }

    @ParameterizedTest
    @EnumSource
    void aColumnsStreamsAreReadAfterTheirBorrow(Db db) throws Exception {
        String sql = "SELECT 'hi', " + (db == Db.POSTGRES ? "'hi'::bytea" : "X'6869'");
        Object seen = onBothPools(db, pool -> {
            Reader text = firstRow(pool, sql, rows -> rows.getCharacterStream(1));
            InputStream bytes = firstRow(pool, sql, rows -> rows.getBinaryStream(2));
            return new BufferedReader(text).readLine() + new String(bytes.readAllBytes(), UTF_8);
        });
        assertThat(seen).isEqualTo("hihi");
    }

    @Test
    void aStreamOfStreamedRowsNeverShowsTheNextBorrowersReply() throws Exception {
        MillpondDataSource pool = pool(Db.CONNECTOR_J);
        InputStream bytes;
        Reader text;
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(Integer.MIN_VALUE);
            ResultSet rows = statement.executeQuery("SELECT repeat('a', 100)");
            assertThat(rows.next()).isTrue();
            bytes = rows.getBinaryStream(1);
            text = rows.getCharacterStream(1);
        }
        try (Connection next = pool.getConnection();
                Statement statement = next.createStatement()) {
            statement.setFetchSize(Integer.MIN_VALUE);
            assertThat(statement.executeQuery("SELECT repeat('s', 100)").next()).isTrue();
            assertThat(bytes).hasContent("a".repeat(100));
            assertThat(new BufferedReader(text).readLine()).isEqualTo("a".repeat(100));
        }
    }

    @Test
    void xmlAndRowValuesAreReadAfterTheirBorrow() throws Exception {
        assertThat(onBothPools(
                        Db.POSTGRES,
                        pool -> ((SQLXML) firstRow(pool, "SELECT '<a/>'::xml", rows -> rows.getObject(1))).getString()))
                .isEqualTo("<a/>");
        assertThat(onBothPools(
                        Db.H2,
                        pool -> column((ResultSet) firstRow(pool, "SELECT ROW(1, 2)", rows -> rows.getObject(1)), 2)))
                .isEqualTo(List.of("2"));
    }

    @ParameterizedTest
    @EnumSource
    void plainFactsOfTheDatabaseOutlastTheBorrow(Db db) throws Exception {
        onBothPools(db, pool -> {
            DatabaseMetaData facts = borrowing(pool, Connection::getMetaData);
            return List.of(
                    facts.getDatabaseProductName(),
                    facts.getDatabaseProductVersion(),
                    facts.getDatabaseMajorVersion(),
                    facts.getURL().replaceAll("\\?.*", ""),
                    facts.getDriverName(),
                    facts.getIdentifierQuoteString(),
                    facts.supportsBatchUpdates(),
                    facts.supportsResultSetType(ResultSet.TYPE_FORWARD_ONLY),
                    facts.getConnection().isClosed());
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "H2"})
    void loadedRowsOfMetadataOutlastTheBorrow(Db db) throws Exception {
        Object types = onBothPools(
                db,
                pool -> column(
                        borrowing(pool, connection -> connection.getMetaData().getTableTypes()), 1));
        assertThat(types.toString()).contains("VIEW");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void columnsAndParametersAreDescribedAfterTheBorrow(Db db) throws Exception {
        onBothPools(db, pool -> {
            ResultSetMetaData columns = firstRow(pool, "SELECT 1 AS one, 'a' AS two", ResultSet::getMetaData);
            ParameterMetaData parameters = borrowing(
                    pool,
                    connection -> connection.prepareStatement("SELECT ? + 1").getParameterMetaData());
            return List.of(
                    columns.getClass(),
                    columns.getColumnCount(),
                    columns.getColumnLabel(2),
                    columns.getColumnType(1),
                    columns.getColumnTypeName(1),
                    columns.getColumnClassName(2),
                    parameters.getClass(),
                    parameters.getParameterCount());
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "CONNECTOR_J"})
    void noLateCallOfMetadataReachesTheNextBorrower(Db db) throws Exception {
        MillpondDataSource pool = pool(db);
        String sql =
                db == Db.POSTGRES ? "SELECT 'red'::" + newEnum() + ", ?::" + newEnum() + " IS NULL" : "SELECT 1, ?";
        DatabaseMetaData database;
        ResultSetMetaData columns;
        ParameterMetaData parameters;
        try (Connection connection = pool.getConnection()) {
            PreparedStatement statement = connection.prepareStatement(sql);
            database = connection.getMetaData();
            columns = statement.getMetaData();
            parameters = statement.getParameterMetaData();
        }
        assertSendsNothing(
                db,
                pool,
                next -> List.of(
                        callEveryGetter(DatabaseMetaData.class, database),
                        callEveryGetter(ResultSetMetaData.class, columns),
                        callEveryGetter(ParameterMetaData.class, parameters)));
    }

    @Test
    void noLateReadOfPostgresMetadataRowsLooksUpAType() throws Exception {
        MillpondDataSource pool = pool(Db.POSTGRES);
        List<ResultSet> results = borrowing(pool, connection -> {
            DatabaseMetaData catalog = connection.getMetaData();
            return List.of(
                    catalog.getSchemas(),
                    catalog.getTables(null, null, "pg_class", null),
                    catalog.getColumns(null, null, "pg_class", null),
                    catalog.getPrimaryKeys(null, null, "pg_class"),
                    catalog.getIndexInfo(null, null, "pg_class", false, true),
                    catalog.getFunctions(null, null, "now"),
                    catalog.getUDTs(null, null, null, null));
        });
        assertSendsNothing(Db.POSTGRES, pool, next -> {
            for (ResultSet rows : results) {
                assertThat(rows.next()).isTrue();
                for (int column = 1; column <= 30; column++) {
                    int index = column;
                    var unused = catchThrowable(() -> rows.getObject(index));
                }
            }
            return results;
        });
    }

    @Test
    void aWrapperDriversColumnsAreDescribedByTheDriverInside() throws Exception {
        ResultSetMetaData inner = firstRow(pool(Db.MARIADB), "SELECT 1 AS one", ResultSet::getMetaData);
        SpyDriver wrapper = new SpyDriver();
        wrapper.answers.put("ResultSetMetaData.unwrap", arguments -> inner);
        ResultSetMetaData columns = borrowing(
                pool(wrapper.dataSource()),
                connection -> connection.prepareStatement("sql").getMetaData());
        assertThat(columns.getColumnLabel(1)).isEqualTo("one");
    }

    @Test
    void postgresColumnsAskTheCatalogOnlyDuringTheBorrow() throws Exception {
        MillpondDataSource pool = pool(Db.POSTGRES);
        String table = Db.newName();
        execute(pool, "CREATE TABLE " + table + " (id serial, n int)", "INSERT INTO " + table + " DEFAULT VALUES");
        String described = firstRow(
                pool,
                "SELECT id FROM " + table,
                rows -> ((PGResultSetMetaData) rows.getMetaData()).getBaseTableName(1)
                        + rows.getMetaData().getColumnTypeName(1));
        assertThat(described).isEqualTo(table + "serial");

        ResultSetMetaData late = firstRow(pool, "SELECT n FROM " + table, ResultSet::getMetaData);
        assertThat(late.getColumnTypeName(1)).isEqualTo("int4");
        assertThatThrownBy(() -> late.isNullable(1)).hasMessageContaining(REFUSAL);
    }

    @Test
    void aLargeObjectOnTheServerIsRefusedWithItsRemedyWhichIsLoggedOnce() throws Exception {
        MillpondDataSource pool = pool(Db.POSTGRES);
        Blob blob;
        InputStream stream;
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            ResultSet rows = connection.createStatement().executeQuery("SELECT lo_from_bytea(0, 'abc')");
            assertThat(rows.next()).isTrue();
            blob = rows.getBlob(1);
            stream = blob.getBinaryStream();
            stream.mark(3);
            assertThat(stream.skip(2)).isEqualTo(2);
            stream.reset();
            assertThat(stream.read()).isEqualTo('a');
        }
        assertSendsNothing(Db.POSTGRES, pool, next -> {
            assertThatThrownBy(blob::length)
                    .hasMessageContainingAll("Blob", REFUSAL, "before the connection is closed");
            assertThatThrownBy(stream::read).isInstanceOf(IOException.class).hasMessageContaining(REFUSAL);
            assertThatThrownBy(() -> next.prepareStatement("SELECT ?").setBlob(1, blob))
                    .hasMessageContaining(REFUSAL);
            return callEveryGetter(Blob.class, blob);
        });
        assertThat(logged(REFUSAL)).hasSize(1);
        assertThat(pool.stats().created()).isOne();
    }

    @Test
    void aValueBoundOnAnotherConnectionStaysGuarded() throws Exception {
        SpyDriver driver = new SpyDriver();
        List<Blob> bound = new ArrayList<>();
        driver.answers.put("PreparedStatement.setBlob", arguments -> bound.add((Blob) arguments[1]));
        MillpondDataSource pool = pool(driver.dataSource());
        pool.setMaximumPoolSize(2);
        try (Connection target = pool.getConnection()) {
            try (Connection source = pool.getConnection()) {
                target.prepareStatement("sql").setBlob(1, source.createBlob());
                assertThat(bound.get(0).length()).isZero();
            }
            assertThatThrownBy(bound.get(0)::length).hasMessageContaining(REFUSAL);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theDriverDecidesWhetherRowsSurviveTheNextExecution(Db db) throws Exception {
        onBothPools(
                db,
                pool -> borrowing(pool, connection -> {
                    Statement statement = connection.createStatement();
                    ResultSet first = statement.executeQuery("SELECT 1");
                    statement.executeQuery("SELECT 2");
                    return first.isClosed() ? "closed" : column(first, 1);
                }));
    }

    @Test
    void rowsOfAnEarlierExecutionEndWithTheBorrow() throws Exception {
        ResultSet first = borrowing(pool(Db.MARIADB), connection -> {
            Statement statement = connection.createStatement();
            ResultSet rows = statement.executeQuery("SELECT 1 UNION SELECT 2");
            statement.executeQuery("SELECT 3");
            assertThat(rows.next()).isTrue();
            return rows;
        });
        assertThatThrownBy(first::next).isInstanceOf(SQLException.class);
        assertThatThrownBy(() -> first.getInt(1)).isInstanceOf(SQLException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"array", "metadata", "statement of metadata", "cursor", "execution"})
    void whatIsLeftUnclosedDoesNotPileUpDuringABorrow(String kind) throws Exception {
        SpyDriver driver = new SpyDriver();
        driver.answers.put("ResultSet.getObject", arguments -> driver.make(ResultSet.class));
        MillpondDataSource pool = kind.equals("array") ? pool(Db.POSTGRES) : pool(driver.dataSource());
        try (Connection connection = pool.getConnection()) {
            Statement statement = connection.createStatement();
            ResultSet rows = statement.executeQuery("SELECT ARRAY[1]");
            rows.next();
            Callable<Object> maker = () -> switch (kind) {
                case "array" -> rows.getArray(1).getResultSet();
                case "metadata" -> connection.getMetaData().getSchemas();
                case "statement of metadata" ->
                    connection.getMetaData().getSchemas().getStatement();
                case "cursor" -> rows.getObject(1);
                default -> statement.executeQuery("SELECT 1");
            };
            WeakReference<Object> first = new WeakReference<>(maker.call());
            maker.call();
            eventually(() -> {
                System.gc();
                return first.get() == null;
            });
        }
    }

    @Test
    void aCursorThatTheDriverStillHoldsIsClosedWithTheBorrow() throws Exception {
        SpyDriver driver = new SpyDriver();
        ResultSet held = driver.make(ResultSet.class);
        driver.answers.put("DatabaseMetaData.getSchemas", arguments -> held);
        borrowing(
                pool(driver.dataSource()),
                connection -> connection.getMetaData().getSchemas());
        assertThat(held.isClosed()).isTrue();
    }
}
