package io.rondo.junit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rondo.launch.JobOutcome;
import io.rondo.launch.LocalJob;
import io.rondo.launch.PrivateSocket;
import java.io.ByteArrayOutputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The ranks that run the tests of one class, as the test JVM sees them. The thread that waits for them also prints their
 * output, since build tools tell by the thread which test a line belongs to.
 */
final class TestJob {
    private static final long POLL_MILLIS = 50;

    /** For steps that run none of a test's code, or whose outcome no longer matters. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** Ranks that print faster than the test JVM wait. */
    private static final int MOST_EVENTS = 10_000;

    private static final int LINES_BEFORE_DEATH = 20;

    private final ExtensionContext testClass;
    private final PrivateSocket socket;
    private final List<RankConnection> connections;
    private final LocalJob job;
    private final BlockingQueue<RankEvent> events = new LinkedBlockingQueue<>(MOST_EVENTS);
    private final Deque<String> lastErrors = new ArrayDeque<>();

    private RankReplies replies;
    private int outputsToEnd;
    private boolean spoiled;
    private boolean exiting;
    private boolean stopped;

    TestJob(ExtensionContext testClass, int size) {
        this.testClass = testClass;
        replies = new RankReplies(size);
        socket = PrivateSocket.open(size);
        connections = Stream.generate(RankConnection::new).limit(size).toList();
        send(RankJvm.setup(testClass));
        job = new LocalJob(IntStream.range(0, size)
                        .mapToObj(rank -> RankJvm.command(testClass, rank, socket.path()))
                        .toList())
                .writeTo(new Lines(false), new Lines(true))
                .tagOutput()
                .start();
        RankConnection.startDaemon(() -> {
            try (socket) {
                for (RankConnection connection : connections) {
                    connection.open(socket.accept(), RankEvent.class, events, () -> {});
                }
            }
        });
    }

    synchronized boolean isAlive() {
        return !stopped && !job.isOver();
    }

    /** Has the ranks run a test, and returns when the first has got to its method. */
    synchronized void begin(String test) throws InterruptedException {
        lastErrors.clear();
        send(new RankCommand.Run(test));
        awaitUntil(() -> replies.started || replies.isSettled());
    }

    /** Waits for the end of the test, and returns what it is to throw. The job lives on only if it is fit for another. */
    synchronized @Nullable Throwable finish() throws InterruptedException {
        Throwable verdict = await();
        if (replies.allFinished() && !spoiled) {
            send(new RankCommand.Check());
            Throwable flaw = verdict == null ? await() : awaitBriefly();
            verdict = verdict == null ? flaw : verdict;
            spoiled |= flaw != null;
        }
        if (replies.allFinished() && spoiled) {
            send(new RankCommand.Leave(idOf(testClass)));
            awaitBriefly();
        }
        if (!replies.allFinished() || spoiled) {
            stop();
        }
        return verdict;
    }

    /** Ends a test that nobody will {@link #finish}. */
    synchronized void abandon() {
        if (!replies.allFinished()) {
            stop();
        }
    }

    /** Runs the {@code @AfterAll} methods of a class, and returns what it is to throw. After the outermost the job ends. */
    synchronized @Nullable Throwable leave(ExtensionContext container) throws InterruptedException {
        if (!isAlive()) {
            stop();
            return null;
        }
        send(new RankCommand.Leave(idOf(container)));
        Throwable verdict = await();
        boolean last = container.equals(testClass);
        if (last && verdict == null) {
            exiting = true;
            send(new RankCommand.Exit());
            verdict = awaitBriefly();
        }
        if (last || !replies.allFinished()) {
            stop();
        }
        return verdict;
    }

    /** The id on the ranks, which know of no suite around the class. */
    static String idOf(ExtensionContext context) {
        String id = context.getUniqueId();
        return id.substring(id.lastIndexOf("[engine:"));
    }

    private void send(RankCommand command) {
        replies = new RankReplies(connections.size());
        connections.forEach(connection -> connection.send(command));
    }

    private @Nullable Throwable await() throws InterruptedException {
        awaitUntil(replies::isSettled);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        awaitUntil(() -> outputsToEnd <= 0 || !replies.allFinished() || System.nanoTime() - deadline > 0);
        outputsToEnd = 0;
        return replies.verdict();
    }

    private @Nullable Throwable awaitBriefly() throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        awaitUntil(() -> replies.isSettled() || System.nanoTime() - deadline > 0);
        return replies.isSettled() ? await() : null;
    }

    private void awaitUntil(BooleanSupplier condition) throws InterruptedException {
        try {
            while (!condition.getAsBoolean()) {
                boolean over = job.isOver();
                RankEvent event = events.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
                if (event != null) {
                    handle(event);
                } else if (over) {
                    noteEnd(job.await());
                    return;
                }
            }
        } catch (InterruptedException timeout) {
            stop();
            throw timeout;
        }
    }

    private void noteEnd(JobOutcome outcome) {
        if (outcome.status() != 0 || !exiting) {
            String cause =
                    outcome.cause().isEmpty() ? "the job has ended with status " + outcome.status() : outcome.cause();
            replies.died(cause
                    + (lastErrors.isEmpty()
                            ? ""
                            : "; the last errors:\n"
                                    + String.join("", lastErrors).strip()));
        }
    }

    private void handle(RankEvent event) {
        if (event instanceof RankEvent.Output output) {
            print(output);
        } else if (event instanceof RankEvent.Started) {
            replies.started = true;
        } else if (event instanceof RankEvent.Threw threw) {
            replies.threw(
                    threw.rank(),
                    threw.thrown().get(testClass.getRequiredTestClass().getClassLoader()),
                    threw.fails());
        } else if (event instanceof RankEvent.Stalled stalled) {
            if (replies.stalled(stalled.rank(), stalled.report(), stalled.quietNanos())) {
                System.err.println("rondo: rank " + stalled.rank() + ": " + stalled.report() + "\n  still waiting");
            }
        } else if (event instanceof RankEvent.Spoiled unfit) {
            spoiled = true;
            if (!unfit.reason().isEmpty()) {
                System.err.println("rondo: rank " + unfit.rank() + ": " + unfit.reason());
            }
        } else if (event instanceof RankEvent.Done done) {
            outputsToEnd += 2;
            replies.finished(done.rank());
        }
    }

    private void print(RankEvent.Output output) {
        byte[] line = output.line();
        String text = new String(line, ISO_8859_1);
        int end = text.indexOf(RankEvent.END_OF_OUTPUT);
        if (end >= 0) {
            outputsToEnd--;
            line = Arrays.copyOf(line, end + 1);
            line[end] = '\n';
        }
        // What the library says of ranks that are being stopped is no news.
        if ((end > 0 && end == text.indexOf(' ') + 1) || (stopped && text.matches("(?s)\\[\\d+] rondo: .*"))) {
            return;
        }
        PrintStream stream = output.onStderr() ? System.err : System.out;
        stream.write(line, 0, line.length);
        if (output.onStderr()) {
            lastErrors.add(new String(line, Charset.defaultCharset()));
            if (lastErrors.size() > LINES_BEFORE_DEATH) {
                lastErrors.remove();
            }
        }
    }

    /** Returns when no rank is left, even if interrupted. */
    private void stop() {
        stopped = true;
        job.stop();
        boolean interrupted = false;
        while (!job.isOver() || !events.isEmpty()) {
            try {
                if (events.poll(POLL_MILLIS, TimeUnit.MILLISECONDS) instanceof RankEvent.Output output) {
                    print(output);
                }
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        socket.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** One of the job's streams, cut into events. */
    private final class Lines extends OutputStream {
        private final boolean isStderr;
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();

        Lines(boolean isStderr) {
            this.isStderr = isStderr;
        }

        @Override
        public void write(int value) throws InterruptedIOException {
            line.write(value);
            if (value == '\n') {
                flush();
            }
        }

        /** The launcher passes on part of a line only if the rest will not come. */
        @Override
        public void flush() throws InterruptedIOException {
            try {
                if (line.size() > 0) {
                    events.put(new RankEvent.Output(line.toByteArray(), isStderr));
                    line.reset();
                }
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
        }
    }
}
