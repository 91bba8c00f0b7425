package mpi.junit;

import io.rondo.junit.RankExtension;
import io.rondo.junit.StandIn;
import io.rondo.junit.TestJobs;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Keeps the code of an {@link MpiTest} from running in the test JVM, and has the ranks run it. It is public only for JUnit.
 *
 * @hidden
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc has known the tag on classes since Java 9.
public final class MpiExtension implements InvocationInterceptor, BeforeTestExecutionCallback, ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return (type == Comm.class || type == Intracomm.class) && (RankExtension.isOnRank() || isForRanks(context));
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return MPI.COMM_WORLD;
    }

    /** Here a job's start does not count towards the test's timeout. */
    @Override
    public void beforeTestExecution(ExtensionContext context) throws InterruptedException {
        if (isForRanks(context)) {
            TestJobs.of(context)
                    .begin(context, annotationOf(context).orElseThrow().ranks());
        }
    }

    /** JUnit wants an instance here too, though none of its methods will run, and a field such as a rank may need MPI. */
    @Override
    public <T> T interceptTestClassConstructor(
            Invocation<T> invocation, ReflectiveInvocationContext<Constructor<T>> constructor, ExtensionContext context)
            throws Throwable {
        try {
            return invocation.proceed();
        } catch (MPIException notInitialized) {
            if (!isForRanks(context)) {
                throw notInitialized;
            }
            return StandIn.of(constructor.getExecutable().getDeclaringClass());
        }
    }

    @Override
    public void interceptBeforeAllMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        skipHere(invocation, context);
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        skipHere(invocation, context);
    }

    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOnRanks(invocation, context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOnRanks(invocation, context);
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        skipHere(invocation, context);
    }

    @Override
    public void interceptAfterAllMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        skipHere(invocation, context);
    }

    @Override
    public <T extends @Nullable Object> T interceptTestFactoryMethod(
            Invocation<T> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        if (isForRanks(context)) {
            throw new ExtensionConfigurationException("a @TestFactory cannot run on ranks; use a @ParameterizedTest");
        }
        return invocation.proceed();
    }

    private static void runOnRanks(Invocation<@Nullable Void> invocation, ExtensionContext context) throws Throwable {
        if (skipHere(invocation, context)) {
            TestJobs.of(context).finish();
        }
    }

    /** Skips a method that is for the ranks, and runs any other. Returns whether it skipped. */
    private static boolean skipHere(Invocation<@Nullable Void> invocation, ExtensionContext context) throws Throwable {
        if (isForRanks(context)) {
            invocation.skip();
            return true;
        }
        invocation.proceed();
        return false;
    }

    /** Whether this is the test JVM, and the context is an MpiTest or a class with no other tests. */
    private static boolean isForRanks(ExtensionContext context) {
        if (RankExtension.isOnRank()) {
            return false;
        } else if (annotationOf(context).isPresent()) {
            return true;
        }
        List<Method> tests = context.getTestMethod().isPresent()
                ? List.of()
                : context.getTestClass().stream().flatMap(MpiExtension::testsOf).toList();
        return !tests.isEmpty() && tests.stream().allMatch(MpiExtension::isMpiTest);
    }

    /** The method's own, or else that of the nearest class around it. */
    private static Optional<MpiTest> annotationOf(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), MpiTest.class)
                .or(() -> context.getParent().flatMap(MpiExtension::annotationOf));
    }

    private static Stream<Method> testsOf(Class<?> type) {
        return Stream.concat(
                AnnotationSupport.findAnnotatedMethods(type, Testable.class, HierarchyTraversalMode.TOP_DOWN).stream(),
                ReflectionSupport.findNestedClasses(type, inner -> AnnotationSupport.isAnnotated(inner, Nested.class))
                        .stream()
                        .flatMap(MpiExtension::testsOf));
    }

    private static boolean isMpiTest(Method test) {
        return AnnotationSupport.isAnnotated(test, MpiTest.class)
                || AnnotationSupport.isAnnotated(test.getDeclaringClass(), MpiTest.class);
    }
}
