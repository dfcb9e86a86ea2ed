package dev.millpond.jdbc.internal.handle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millpond.jdbc.internal.sql.Effects;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LastKeysTest {
    @ParameterizedTest
    @ValueSource(strings = {"SELECT currval('s');", "select @@IDENTITY", "INSERT INTO line VALUES (LAST_INSERT_ID())"})
    void aQuestionForTheLastKeyIsRefused(String sql) {
        assertThatThrownBy(() -> LastKeys.admit(sql, 0)).hasMessageContaining("has moved");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1); SELECT LAST_INSERT_ID()",
                "INSERT INTO t VALUES (1) RETURNING currval('s')",
                "SELECT nextval('s'), lastval()",
                "UPDATE counter SET n = LAST_INSERT_ID(n + 1)"
            })
    void sqlThatMakesItsOwnKeyPasses(String sql) throws SQLException {
        assertThat(LastKeys.admit(sql, 0)).isTrue();
    }

    @Test
    void aQueryMakesNoKeyUnlessItCallsARoutine() throws SQLException {
        assertThat(LastKeys.admit("SELECT f(inserted_at) FROM t", 0)).isFalse();
        assertThat(LastKeys.admit("SELECT f()", Effects.CALL)).isTrue();
    }
}
