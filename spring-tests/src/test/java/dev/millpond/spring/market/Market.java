package dev.millpond.spring.market;

import dev.millpond.jdbc.SessionState;
import dev.millpond.jdbc.SessionStateProvider;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** A web application over a primary and its replicas, with open-in-view. A request may name a tenant. */
@SpringBootApplication
class Market {
    @Bean
    SessionStateProvider tenantOfTheRequest() {
        return () -> RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                        && current.getRequest().getParameter("tenant") != null
                ? SessionState.none()
                        .withSetting("app.tenant", current.getRequest().getParameter("tenant"))
                : SessionState.none();
    }
}
