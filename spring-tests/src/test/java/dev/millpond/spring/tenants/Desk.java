package dev.millpond.spring.tenants;

import jakarta.annotation.PostConstruct;
import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Desk {
    private final Notes notes;
    private final JdbcTemplate batch;

    Desk(Notes notes, @Qualifier("batchJdbc") JdbcTemplate batch) {
        this.notes = notes;
        this.batch = batch;
    }

    @PostConstruct
    void seed() {
        Notebook.as("first", () -> notes.save(new Note("seed")));
    }

    @Transactional
    public List<String> write(String words, Runnable beforeCommit) {
        notes.saveAndFlush(new Note(words));
        beforeCommit.run();
        return read();
    }

    @Transactional(readOnly = true)
    public List<String> read() {
        return notes.findAll().stream().map(note -> note.words).toList();
    }

    @Transactional("batchTransactions")
    public int clear(Runnable beforeCommit) {
        int count = batch.update("delete from note");
        beforeCommit.run();
        return count;
    }
}
