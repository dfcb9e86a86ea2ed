package dev.millpond.jdbc.internal.session;

import dev.millpond.jdbc.JdbcSettings;
import dev.millpond.monitor.MonotonicClock;
import dev.millpond.pool.RemoteFactory;
import java.sql.SQLException;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens, checks and closes connections. */
public final class SessionFactory implements RemoteFactory<Session>, AutoCloseable {
    private volatile Recipe recipe;
    private volatile Source source;
    private volatile boolean connected;

    public SessionFactory(String name, Recipe recipe, MonotonicClock clock) throws SQLException {
        this.recipe = recipe;
        this.source = Source.of(recipe, Beans.contextLoader());
    }

    public void use(Recipe next) throws SQLException {
        source = Source.of(next, Beans.contextLoader());
        recipe = next;
    }

    public Recipe recipe() {
        return recipe;
    }

    public boolean hasConnected() {
        return connected;
    }

    public boolean failedOnOldLogin() {
        return false;
    }

    public boolean failedInSetUp(SQLException failure) {
        return false;
    }

    public @Nullable DataSource dataSource() {
        return source.dataSource();
    }

    @Override
    public Session create() throws SQLException {
        try {
            Session session = new Session(
                    source.connect(recipe.credentials(), Map.of()),
                    recipe.settings().get(JdbcSettings.AUTO_COMMIT));
            session.raw().setAutoCommit(session.autoCommit());
            if (recipe.settings().get(JdbcSettings.READ_ONLY)) {
                session.raw().setReadOnly(true);
            }
            connected = true;
            return session;
        } catch (SQLException e) {
            throw new Scrubber(recipe).scrub(e);
        }
    }

    @Override
    public boolean validate(Session session) throws SQLException {
        return session.raw().isValid(5);
    }

    @Override
    public void destroy(Session session) throws SQLException {
        session.raw().close();
    }

    @Override
    public void close() {}
}
