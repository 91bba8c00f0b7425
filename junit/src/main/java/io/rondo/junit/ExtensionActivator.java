package io.rondo.junit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import org.junit.jupiter.api.extension.Extension;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;

/**
 * An annotation on a method registers its extension too late for the class's {@code @BeforeAll}, which would then run in the
 * test JVM. So this listener, which JUnit finds by itself, lets JUnit find the extensions as well. It refrains if the project
 * has made that choice, or if it would switch on another jar's too; an annotation on the class then does the same.
 */
public final class ExtensionActivator implements TestExecutionListener {
    static final String AUTODETECTION = "junit.jupiter.extensions.autodetection.enabled";

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        if (plan.getConfigurationParameters().get(AUTODETECTION).isPresent()) {
            return;
        }
        String services = "META-INF/services/" + Extension.class.getName();
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            // A jar may be on the class path twice.
            if (Collections.list(loader.getResources(services)).stream()
                            .map(URL::toString)
                            .distinct()
                            .count()
                    == 1) {
                System.setProperty(AUTODETECTION, "true");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
