package dev.millpond.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millpond.cli.shell.CommandFailure;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlGuardTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            READ_ONLY | select 1
            READ_ONLY | SELECT 1;
            READ_ONLY | (SELECT 1) UNION (SELECT 2)
            READ_ONLY | /* report */ WITH a AS (SELECT 1) SELECT * FROM a
            READ_ONLY | ~-- report\nSELECT 1;\n~
            READ_ONLY | SELECT 'a;b', 'it''s a delete', "commit", updated_at FROM t
            READ_ONLY | SELECT replace(name, 'a', 'b') FROM t
            ROLL_BACK | INSERT INTO t VALUES ('a;b')
            ROLL_BACK | UPDATE t SET n = n + 1
            ROLL_BACK | SELECT * FROM t FOR UPDATE
            ROLL_BACK | WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone
            ROLL_BACK | SELECT * FROM FINAL TABLE (INSERT INTO t VALUES (1))
            ROLL_BACK | SELECT NEXT VALUE FOR tickets
            COMMIT    | COMMIT
            COMMIT    | CREATE TABLE t (id int)
            COMMIT    | TRUNCATE t
            COMMIT    | CALL settle()
            COMMIT    | {call settle()}
            COMMIT    | DO $$ BEGIN DELETE FROM t; END $$
            COMMIT    | EXPLAIN ANALYZE DELETE FROM t
            COMMIT    | DELETE FROM t; END
            COMMIT    | DELETE FROM t COMMIT
            COMMIT    | SELECT 1 EXEC settle
            COMMIT    | SELECT * FROM t INTO OUTFILE 'rows.csv'
            COMMIT    | /*!DROP TABLE t */ SELECT 1
            COMMIT    | /*M! CREATE TABLE t AS */ SELECT 1
            COMMIT    | /* /* */ SELECT */ DROP TABLE t
            COMMIT    | SELECT E'\\''; END; SELECT 'a'
            COMMIT    | SELECT $$'$$; END; SELECT $$'$$
            COMMIT    | ~SELECT 1 -- it's\n; END; -- that's all~
            COMMIT    | SELECT "'"; END; SELECT "'"
            """)
    void needs(Access least, String sql) {
        assertThat(Arrays.stream(Access.values()).filter(access -> allows(access, sql)))
                .containsExactly(Arrays.copyOfRange(
                        Access.values(), Arrays.asList(Access.values()).indexOf(least), 3));
    }

    private static boolean allows(Access access, String sql) {
        try {
            SqlGuard.check(sql, access);
            return true;
        } catch (CommandFailure refused) {
            return false;
        }
    }
}
