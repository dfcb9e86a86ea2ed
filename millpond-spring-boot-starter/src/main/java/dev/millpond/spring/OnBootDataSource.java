package dev.millpond.spring;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** An application that excludes Boot's DataSource auto-configuration wants no DataSource made for it, by anyone. */
final class OnBootDataSource extends SpringBootCondition {
    static final String BOOT_3 = "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration";
    static final String BOOT_4 = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        List<String> excluded = ConditionEvaluationReport.get(Objects.requireNonNull(context.getBeanFactory()))
                .getExclusions();
        // A name from the other line excludes nothing.
        boolean unwanted = Stream.of(BOOT_3, BOOT_4)
                .anyMatch(name -> excluded.contains(name) && ClassUtils.isPresent(name, context.getClassLoader()));
        return unwanted
                ? ConditionOutcome.noMatch("DataSourceAutoConfiguration is excluded")
                : ConditionOutcome.match("DataSourceAutoConfiguration is not excluded");
    }
}
