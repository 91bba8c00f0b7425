package io.rondo.junit;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** The {@link RankRunner}'s hand in JUnit's life cycle. In the test JVM it does nothing. */
public final class RankExtension implements ExecutionCondition, BeforeTestExecutionCallback, InvocationInterceptor {
    /** The tag of the tests that run on ranks. */
    public static final String TAG = "MpiTest";

    static final InheritableThreadLocal<@Nullable RankRunner> RUNNER = new InheritableThreadLocal<>();

    public static boolean isOnRank() {
        return RUNNER.get() != null;
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        RankRunner runner = RUNNER.get();
        return runner == null || runner.isDue(context.getUniqueId())
                ? ConditionEvaluationResult.enabled(null)
                : ConditionEvaluationResult.disabled("it is not its turn");
    }

    @Override
    public void beforeTestExecution(ExtensionContext context) {
        RankRunner runner = RUNNER.get();
        if (runner != null) {
            runner.reachedTestMethod();
        }
    }

    @Override
    public void interceptBeforeAllMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        run(invocation, context);
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        run(invocation, context);
    }

    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        run(invocation, context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        run(invocation, context);
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        run(invocation, context);
    }

    @Override
    public void interceptAfterAllMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        run(invocation, context);
    }

    private static void run(Invocation<@Nullable Void> invocation, ExtensionContext context) throws Throwable {
        RankRunner runner = RUNNER.get();
        if (runner != null) {
            runner.worker = Thread.currentThread();
            // A method that cleans up may wait for the other ranks, and so never let an earlier failure be seen.
            context.getExecutionException().ifPresent(runner::report);
        }
        invocation.proceed();
    }
}
