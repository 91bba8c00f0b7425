package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;

/** For tests that need no second rank. A process can start the library only once, so they share a world of one. */
abstract class RunningLibrary {
    @BeforeAll
    static void start() {
        if (!MPI.isInitialized()) {
            MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
            MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
            Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
        }
    }

    static void assertFails(int errorClass, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        MPIException.class,
                        failure -> assertThat(failure.getErrorClass()).isEqualTo(errorClass));
    }
}
