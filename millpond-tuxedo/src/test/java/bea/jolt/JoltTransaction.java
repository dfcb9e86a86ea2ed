package bea.jolt;

public class JoltTransaction implements Transaction {
    private final JoltSession session;

    public JoltTransaction(int seconds, Session session) {
        this.session = (JoltSession) session;
        this.session.exchange("BEGIN " + seconds);
    }

    public void commit() {
        session.exchange("COMMIT");
    }

    public void rollback() {
        session.exchange("ROLLBACK");
    }
}
