package dev.millpond.spring.market;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Clerk {
    private final JdbcTemplate jdbc;

    Clerk(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @Transactional(readOnly = true)
    public String read(String sql) {
        return jdbc.queryForObject(sql, String.class);
    }

    @Transactional
    public String write(String sql) {
        return jdbc.queryForObject(sql, String.class);
    }
}
