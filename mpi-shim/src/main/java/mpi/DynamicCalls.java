package mpi;

import io.rondo.comm.Communicator;
import io.rondo.comm.Join;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.dynamic.DynamicProcesses;
import io.rondo.dynamic.Meeting;
import io.rondo.dynamic.SpawnCommand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls that start and connect jobs: checks their arguments, and hands them to {@link DynamicProcesses}. */
final class DynamicCalls {
    private DynamicCalls() {}

    static Intercomm spawn(
            Intracomm comm,
            String call,
            @Nullable String @Nullable [] commands,
            @Nullable String @Nullable [] @Nullable [] arguments,
            int @Nullable [] counts,
            @Nullable Info @Nullable [] infos,
            int root,
            int @Nullable [] errcodes) {
        return comm.derive(new Intercomm(), call, group -> {
            try {
                Meeting meeting = dynamic().spawn(() -> commandsOf(commands, arguments, counts, infos), call);
                Communicator inter = join(group, root, meeting, call, ErrorClass.SPAWN);
                fill(errcodes, inter.remote().size(), MPI.SUCCESS);
                return inter;
            } catch (RondoException e) {
                int asked = group.rank == root && counts != null
                        ? Arrays.stream(counts).sum()
                        : Integer.MAX_VALUE;
                fill(errcodes, asked, MPI.ERR_SPAWN);
                throw e.errorClass == ErrorClass.PORT
                        ? new RondoException(ErrorClass.SPAWN, String.valueOf(e.getMessage()))
                        : e;
            }
        });
    }

    static Intercomm accept(Intracomm comm, @Nullable String port, @Nullable Info info, int root) {
        return comm.derive(
                new Intercomm(),
                "accept",
                group -> join(group, root, dynamic().accept(port, hintsOf(info)), "accept", ErrorClass.PORT));
    }

    static Intercomm connect(Intracomm comm, String call, @Nullable String port, @Nullable Info info, int root) {
        return comm.derive(
                new Intercomm(),
                call,
                group -> join(group, root, dynamic().connect(port, hintsOf(info), call), call, ErrorClass.PORT));
    }

    /** Runs a call that involves no communicator. Its failures go to COMM_WORLD's handler. */
    static <T> T call(String call, Function<DynamicProcesses, T> body) {
        Session session = Library.enter();
        try {
            return body.apply(session.rank.dynamic());
        } catch (RondoException e) {
            throw Library.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static void run(String call, Consumer<DynamicProcesses> body) {
        call(call, dynamic -> {
            body.accept(dynamic);
            return true;
        });
    }

    static Map<String, String> hintsOf(@Nullable Info info) {
        return info == null || info.isNull() ? Map.of() : Map.copyOf(info.entries());
    }

    static String required(@Nullable String text, String what) {
        if (text == null || text.isEmpty()) {
            throw ErrorClass.ARG.error("the %s is %s", what, text == null ? "null" : "empty");
        }
        return text;
    }

    private static DynamicProcesses dynamic() {
        return Library.session().rank.dynamic();
    }

    private static Communicator join(Communicator group, int root, Meeting meeting, String call, ErrorClass failure) {
        try (meeting) {
            if (root < 0 || root >= group.size) {
                throw ErrorClass.ROOT.error("there is no rank %d among %d", root, group.size);
            }
            return Join.groups(group, root, meeting, call, failure);
        }
    }

    private static List<SpawnCommand> commandsOf(
            @Nullable String @Nullable [] commands,
            @Nullable String @Nullable [] @Nullable [] arguments,
            int @Nullable [] counts,
            @Nullable Info @Nullable [] infos) {
        if (commands == null
                || counts == null
                || counts.length < commands.length
                || (arguments != null && arguments.length > 0 && arguments.length < commands.length)
                || (infos != null && infos.length < commands.length)) {
            throw ErrorClass.ARG.error("each command needs its arguments, its number of processes and its info");
        }
        List<SpawnCommand> all = new ArrayList<>();
        for (int i = 0; i < commands.length; i++) {
            if (counts[i] < 0) {
                throw ErrorClass.ARG.error("the number of processes, %d, is negative", counts[i]);
            }
            String[] given = arguments == null || arguments.length == 0 ? null : arguments[i];
            // A null ends the arguments, as in C.
            List<String> words = given == null
                    ? List.of()
                    : Arrays.stream(given).takeWhile(word -> word != null).toList();
            String command = required(commands[i], "command");
            all.add(new SpawnCommand(command, words, counts[i], hintsOf(infos == null ? null : infos[i])));
        }
        if (all.stream().allMatch(command -> command.count() == 0)) {
            throw ErrorClass.ARG.error("there are no processes to start");
        }
        return all;
    }

    private static void fill(int @Nullable [] errcodes, int count, int code) {
        if (errcodes != null) {
            Arrays.fill(errcodes, 0, Math.max(0, Math.min(count, errcodes.length)), code);
        }
    }
}
