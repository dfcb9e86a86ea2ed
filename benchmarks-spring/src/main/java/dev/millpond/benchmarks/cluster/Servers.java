package dev.millpond.benchmarks.cluster;

import dev.millpond.benchmarks.drill.Contender;
import dev.millpond.testkit.DatabaseEngine;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A primary and two standbys, with an ordinary login and one table. They keep these names after a promotion. */
final class Servers implements AutoCloseable {
    static final String USER = "shop";

    final Vendor vendor;

    /** The primary comes first. */
    private final List<DatabaseEngine> all = new ArrayList<>();

    private boolean promoted;

    Servers(Vendor vendor) throws SQLException {
        this.vendor = vendor;
        launch();
    }

    private void launch() throws SQLException {
        all.add(vendor.launchPrimary());
        primary().createLogin(USER, Contender.PASSWORD);
        primary().execute("CREATE TABLE entries (written bigint)", "CREATE INDEX by_time ON entries (written)");
        all.add(primary().launchStandby());
        all.add(primary().launchStandby());
        promoted = false;
    }

    List<DatabaseEngine> all() {
        return all;
    }

    DatabaseEngine primary() {
        return all.get(0);
    }

    List<DatabaseEngine> standbys() {
        return all.subList(1, all.size());
    }

    /** Promotes the first standby, and returns it. The old primary and the other standby are not told. */
    DatabaseEngine promote() throws SQLException {
        promoted = true;
        DatabaseEngine successor = standbys().get(0);
        successor.promote();
        return successor;
    }

    /** Undoes what a drill did. */
    void mend() throws SQLException {
        if (promoted) {
            close();
            launch();
        }
        all.forEach(DatabaseEngine::start);
        for (DatabaseEngine standby : standbys()) {
            standby.follow(primary());
            standby.awaitCaughtUp();
        }
    }

    @Override
    public void close() {
        all.forEach(DatabaseEngine::close);
        all.clear();
    }
}
