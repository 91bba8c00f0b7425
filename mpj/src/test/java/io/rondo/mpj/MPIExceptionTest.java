package io.rondo.mpj;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MPIExceptionTest {
    /** No compiler checks this, since the classes are swapped only in the jar. */
    @Test
    void theCoreFindsEveryConstructorOfTheClassThatItReplaces() {
        assertThat(parametersOf(MPIException.class.getConstructors()))
                .containsAll(parametersOf(mpi.MPIException.class.getDeclaredConstructors()));
    }

    private static List<List<Class<?>>> parametersOf(Constructor<?>[] constructors) {
        return Arrays.stream(constructors)
                .map(each -> List.of(each.getParameterTypes()))
                .toList();
    }
}
