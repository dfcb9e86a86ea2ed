package dev.millpond.spring.market;

import dev.millpond.jdbc.ConsistencyToken;
import dev.millpond.jdbc.MillpondDataSource;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.util.WebUtils;

@Component
class ReadYourWrites extends OncePerRequestFilter implements TransactionExecutionListener {
    private final MillpondDataSource pool;

    ReadYourWrites(MillpondDataSource pool) {
        this.pool = pool;
    }

    @Override
    public void afterCommit(TransactionExecution transaction, Throwable failure) {
        if (!transaction.isReadOnly()
                && RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current) {
            Cookie cookie = new Cookie("written", pool.consistencyToken().toString());
            cookie.setPath("/");
            cookie.setMaxAge(10);
            current.getResponse().addCookie(cookie);
        }
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try (ConsistencyToken.Scope scope = readAfter(WebUtils.getCookie(request, "written"))) {
            chain.doFilter(request, response);
        }
    }

    private ConsistencyToken.Scope readAfter(Cookie cookie) {
        try {
            return cookie == null ? () -> {} : pool.readAfter(ConsistencyToken.parse(cookie.getValue()));
        } catch (IllegalArgumentException malformed) {
            return () -> {};
        }
    }
}
