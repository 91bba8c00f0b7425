package io.rondo.junit;

import io.rondo.runtime.Rank;
import java.io.IOException;
import java.io.PrintStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Errhandler;
import mpi.Internal;
import mpi.MPI;
import mpi.MPIException;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.TestAbortedException;

/**
 * The program of a rank. It has JUnit run the whole test class, so that the life cycle and all extensions are JUnit's own.
 * After each test it holds JUnit up until the next command, and {@link RankExtension} skips all tests before the one that
 * this names. If that one has been passed already, the class is run again.
 */
final class RankRunner implements TestExecutionListener {
    /** The thread that runs the test's code, which under a timeout may be another for each method. */
    volatile Thread worker = Thread.currentThread();

    private final RankConnection connection;
    private final BlockingQueue<RankCommand> commands;
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final int rank = MPI.COMM_WORLD.getRank();
    private final Comm control = MPI.COMM_WORLD.dup();

    /** The classes whose {@code @BeforeAll} has run, and {@code @AfterAll} not yet. */
    private final Set<String> entered = new HashSet<>();

    /** The one that is being carried out. */
    private volatile RankCommand command = new RankCommand.Check();

    private Errhandler handlerBeforeTest = MPI.ERRORS_RETURN;

    private RankRunner(RankConnection connection, BlockingQueue<RankCommand> commands) {
        this.connection = connection;
        this.commands = commands;
    }

    /** The argument is the test JVM's socket. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        RankConnection connection = new RankConnection();
        BlockingQueue<RankCommand> commands = new LinkedBlockingQueue<>();
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(arguments[0]));
        connection.open(
                channel, RankCommand.class, commands, () -> Runtime.getRuntime().halt(1));
        RankCommand.Setup setup = (RankCommand.Setup) commands.take();
        System.getProperties().putAll(setup.properties());

        MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
        new RankRunner(connection, commands).serve(setup);
    }

    /** Whether this is the test to run, or lies around it. */
    boolean isDue(String id) {
        return command instanceof RankCommand.Run run && (run.test() + "/").startsWith(id + "/");
    }

    void reachedTestMethod() {
        connection.send(new RankEvent.Started());
    }

    void report(Throwable thrown) {
        thrown.setStackTrace(testsPartOf(thrown.getStackTrace()).toArray(StackTraceElement[]::new));
        connection.send(
                new RankEvent.Threw(rank, new PortableThrowable(thrown), !(thrown instanceof TestAbortedException)));
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        if (node.isContainer()) {
            entered.add(node.getUniqueId());
        } else if (!MPI.isFinalized()) {
            handlerBeforeTest = MPI.COMM_WORLD.getErrhandler();
        }
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        if (isDue(node.getUniqueId())) {
            executionFinished(node, TestExecutionResult.aborted(new TestAbortedException(reason)));
        }
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        worker = Thread.currentThread();
        String id = node.getUniqueId();
        entered.remove(id);
        boolean due = isDue(id);
        // JUnit makes an instance even for a test that it skips, which may fail to no harm.
        if (node.isTest() && !due) {
            return;
        }
        result.getThrowable().ifPresent(this::report);
        if (node.isTest()) {
            if (!MPI.isFinalized()) {
                MPI.COMM_WORLD.setErrhandler(handlerBeforeTest);
            }
            answer();
        } else if (due && result.getThrowable().isPresent()) {
            // This rank will enter the class again, which the others may not.
            connection.send(new RankEvent.Spoiled(rank, ""));
            answer();
        } else if (command.equals(new RankCommand.Leave(id))) {
            answer();
        }
    }

    @SuppressWarnings("ReferenceEquality") // The same test may be asked for twice.
    private void serve(RankCommand.Setup setup) {
        RankExtension.RUNNER.set(this);
        Internal.rank().observeStalls(this::stalled);
        Runtime.getRuntime().addShutdownHook(new Thread(this::showWhereStopped));
        // The test JVM writes the reports.
        Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
                .enableTestExecutionListenerAutoRegistration(false)
                .build());
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(setup.testClass()))
                .filters(EngineFilter.includeEngines("junit-jupiter"), TagFilter.includeTags(RankExtension.TAG))
                .configurationParameters(setup.configuration())
                .build();
        awaitCommand();
        while (true) {
            RankCommand first = command;
            launcher.execute(request, this);
            if (command == first) {
                report(new IllegalStateException("JUnit finds nothing for " + command));
                answer();
            }
        }
    }

    private void answer() {
        sayDone();
        awaitCommand();
    }

    private void sayDone() {
        command = new RankCommand.Check();
        System.out.flush();
        System.err.flush();
        out.println(RankEvent.END_OF_OUTPUT);
        err.println(RankEvent.END_OF_OUTPUT);
        connection.send(new RankEvent.Done(rank));
    }

    /** Carries out commands until one needs JUnit to go on. */
    private void awaitCommand() {
        while (true) {
            try {
                command = commands.take();
            } catch (InterruptedException leftByTest) {
                continue;
            }
            if (command instanceof RankCommand.Run
                    || (command instanceof RankCommand.Leave leave && entered.contains(leave.container()))) {
                return;
            } else if (command instanceof RankCommand.Check) {
                check();
            } else if (command instanceof RankCommand.Exit) {
                exit();
            }
            sayDone();
        }
    }

    private void check() {
        if (MPI.isFinalized()) {
            connection.send(new RankEvent.Spoiled(rank, ""));
            return;
        }
        try {
            // This meets any collective that only some ranks have called.
            MPI.COMM_WORLD.barrier();
            // Messages from one rank arrive in order, so after these no other is under way.
            for (int distance = 1, size = control.getSize(); distance < size; distance++) {
                int left = (rank + size - distance) % size;
                control.sendRecv(null, 0, MPI.BYTE, (rank + distance) % size, 0, null, 0, MPI.BYTE, left, 0);
            }
        } catch (MPIException e) {
            report(e);
        }
        Rank library = Internal.rank();
        library.p2p.progress.enter();
        try {
            String pending = library.p2p.describePending().replaceAll("\n.*: none", "");
            if (!pending.isEmpty()) {
                connection.send(new RankEvent.Spoiled(rank, "the test has left messages behind" + pending));
            }
        } finally {
            library.p2p.progress.exit();
        }
    }

    /** Returns only if that fails. */
    private void exit() {
        try {
            if (!MPI.isFinalized()) {
                MPI.Finalize();
            }
            System.exit(0);
        } catch (MPIException e) {
            report(e);
        }
    }

    /** The wait of a helper thread, such as a listener, counts only while the test waits for that thread. */
    private void stalled(String report, long quietNanos) {
        Thread.State state = worker.getState();
        if (worker.equals(Thread.currentThread())
                || (state != Thread.State.RUNNABLE && state != Thread.State.TIMED_WAITING)) {
            connection.send(new RankEvent.Stalled(rank, report, quietNanos));
        }
    }

    /** The frames above those through which JUnit called the test. */
    private static Stream<StackTraceElement> testsPartOf(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .takeWhile(frame -> !frame.getClassName().equals(RankExtension.class.getName()))
                .filter(
                        frame -> !frame.getClassName()
                                .matches(
                                        "(jdk\\.internal|java\\.lang)\\.(reflect|invoke)\\..*|org\\.junit\\.(platform|jupiter\\.engine)\\..*"));
    }

    /** After a timeout or another rank's failure, this is all that tells what the rank was doing. */
    private void showWhereStopped() {
        String frames = testsPartOf(worker.getStackTrace())
                .dropWhile(frame -> frame.getClassName().matches("io\\.rondo\\.(os|progress)\\..*"))
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining());
        if (command instanceof RankCommand.Run || command instanceof RankCommand.Leave) {
            err.println("stopped" + frames);
        }
    }
}
