package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rondo.jobs.Job;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import org.jspecify.annotations.Nullable;

/**
 * A set of checks that every rank of a job runs. Each public method of a subclass is one case, and must leave no message
 * behind. Errors on the world are exceptions.
 */
abstract class Cases {
    /** A count of ints that is sent by rendezvous unless that is switched off. */
    static final int LARGE = 100_000;

    /** With {@code -Dspawned=N}, the job and so many children of it. */
    private static Intracomm everyone = MPI.COMM_WORLD;

    final Intracomm world = everyone;
    final int me = world.getRank();
    final int size = world.getSize();
    final int left = (me + size - 1) % size;
    final int right = (me + 1) % size;

    /** Runs the cases of the named classes. Rank 0 prints the name of each that all ranks have passed. */
    public static void main(String[] args) throws ReflectiveOperationException {
        if (System.getProperty("generalPathRank", "").equals(System.getenv("PMI_RANK"))) {
            System.setProperty("rondo.immediate", "0");
        }
        if (Boolean.getBoolean("threads")) {
            MPI.InitThread(args, MPI.THREAD_MULTIPLE);
        } else {
            MPI.Init(args);
        }
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        if (Integer.getInteger("spawned") != null) {
            everyone = withChildren(Integer.getInteger("spawned"), args);
            everyone.setErrhandler(MPI.ERRORS_RETURN);
        }
        for (String name : args) {
            Cases cases = Class.forName(name)
                    .asSubclass(Cases.class)
                    .getDeclaredConstructor()
                    .newInstance();
            for (Method method : of(cases.getClass())) {
                cases.run(method);
            }
        }
        MPI.Finalize();
    }

    /** Runs a job of these cases, and checks that it passed every one of them. */
    static void assertAllPass(Job job, List<Class<? extends Cases>> classes) {
        // Verifying AssertJ takes each rank a quarter of a second. Other jobs still have Rondo's classes verified.
        job.jvmOptions("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote");
        classes.forEach(type -> job.arguments(type.getName()));
        assertThat(job.run().assertSuccess().stdoutLines())
                .isEqualTo(classes.stream()
                        .flatMap(type -> of(type).stream())
                        .map(Method::getName)
                        .toList());
    }

    static int[] ints(int count, IntUnaryOperator valueAt) {
        return IntStream.range(0, count).map(valueAt).toArray();
    }

    /** What a rank sends: no other rank's values, and no zeros. */
    static int[] dataOf(int rank, int count) {
        return ints(count, i -> (rank + 1) * 1_000_000 + i);
    }

    static IntBuffer direct(int... values) {
        return MPI.newIntBuffer(values.length).put(0, values);
    }

    static Datatype committed(Datatype type) {
        type.commit();
        return type;
    }

    static MPIException assertRaises(int errorClass, Runnable call) {
        MPIException raised = catchThrowableOfType(MPIException.class, call::run);
        assertThat(raised).as("an MPIException of class %d", errorClass).isNotNull();
        assertThat(raised.getErrorClass()).as(raised.getMessage()).isEqualTo(errorClass);
        return raised;
    }

    static void assertStatus(@Nullable Status status, int source, int tag, int ints) {
        Status found = Objects.requireNonNull(status, "no status");
        assertThat(new int[] {found.getSource(), found.getTag(), found.getCount(MPI.INT), found.getError()})
                .containsExactly(source, tag, ints, MPI.SUCCESS);
    }

    static <T> T pollFor(Supplier<@Nullable T> attempt) {
        for (T result = attempt.get(); ; result = attempt.get()) {
            if (result != null) {
                return result;
            }
        }
    }

    /** The ranks in the world of a group's members. */
    final int[] worldRanks(Group group) {
        return Group.translateRanks(group, ints(group.getSize(), rank -> rank), world.getGroup());
    }

    /** Checks that a communicator has these ranks of the world, by its group and by using it, and frees it. */
    final void assertMembers(Intracomm comm, int[] expected) {
        assertThat(worldRanks(comm.getGroup())).isEqualTo(expected);
        int[] heard = new int[comm.getSize()];
        comm.allGather(new int[] {me}, 1, MPI.INT, heard, 1, MPI.INT);
        assertThat(heard).isEqualTo(expected);
        comm.free();
    }

    /** Sends to the right, and receives from the left. */
    final Status pass(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType) {
        return world.sendRecv(out, outCount, outType, right, 0, in, inCount, inType, left, 0);
    }

    private static Intracomm withChildren(int count, String[] args) {
        Intercomm parent = Intercomm.getParent();
        if (!parent.isNull()) {
            return parent.merge(true);
        }
        List<String> words =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        words.add(Cases.class.getName());
        words.addAll(List.of(args));
        return MPI.COMM_WORLD
                .spawn("java", words.toArray(new String[0]), count, MPI.INFO_NULL, 0, null)
                .merge(false);
    }

    private static List<Method> of(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                .sorted(Comparator.comparing(Method::getName))
                .toList();
    }

    private void run(Method method) throws IllegalAccessException {
        try {
            method.invoke(this);
        } catch (InvocationTargetException e) {
            throw new AssertionError(method.getName() + " failed on rank " + me, e.getCause());
        }
        world.barrier();
        if (me == 0) {
            System.out.println(method.getName());
        }
    }
}
