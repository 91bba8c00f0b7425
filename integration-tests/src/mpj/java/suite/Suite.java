package suite;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Checks of MPJ Express's API for a job of four ranks. Each public method of a subclass is one case, and has an Init and a
 * Finalize of its own. This folder is compiled against mpj.jar by the test that runs it.
 */
abstract class Suite {
    static final int SIZE = 4;

    /** A count of ints that is sent by rendezvous. */
    static final int LARGE = 100_000;

    final Intracomm world = MPI.COMM_WORLD;
    final int me = world.Rank();
    final int left = (me + SIZE - 1) % SIZE;
    final int right = (me + 1) % SIZE;

    public static void main(String[] args) throws ReflectiveOperationException {
        int passed = 0;
        for (Class<?> type : new Class<?>[] {Messages.class, Types.class, Collectives.class, Communicators.class}) {
            Method[] methods = type.getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::getName));
            for (Method method : methods) {
                if (Modifier.isPublic(method.getModifiers())) {
                    MPI.Init(args);
                    try {
                        method.invoke(type.getDeclaredConstructor().newInstance());
                    } catch (InvocationTargetException e) {
                        throw new AssertionError(method.getName() + " failed", e.getCause());
                    }
                    MPI.Finalize();
                    passed++;
                }
            }
        }
        System.out.println("rank " + MPI.COMM_WORLD.Rank() + " of " + MPI.COMM_WORLD.Size() + " passed " + passed);
    }

    static int[] range(int from, int count) {
        return IntStream.range(from, from + count).toArray();
    }

    static void assertRaises(String fragment, Runnable call) {
        assertThatThrownBy(call::run).isInstanceOf(MPIException.class).hasMessageContaining(fragment);
    }

    static <T> T pollFor(Supplier<T> attempt) {
        T result = attempt.get();
        while (result == null) {
            result = attempt.get();
        }
        return result;
    }
}
