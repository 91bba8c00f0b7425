package io.rondo.bench;

import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.util.List;
import mpi.MPI;

/** A command, other than a benchmark, that every rank of a job runs. */
public interface JobTool {
    /** Its options. It takes no operands. */
    Usage usage();

    /** Does this rank's part. Only rank 0 prints, and a {@link Refusal} must be thrown on all ranks. */
    void run(Arguments arguments, Team team);

    /** Joins the job that started this process, runs the tool and leaves again. Returns the exit status. */
    default int runInJob(String name, List<String> words) {
        MPI.Init(new String[0]);
        Team team = new Team(MPI.COMM_WORLD);
        int status = 0;
        try {
            run(team.together(() -> parse(words)), team);
        } catch (Refusal e) {
            status = Main.fail(team, "rondo: " + name + ": " + e.getMessage(), Main.REFUSED);
        }
        MPI.Finalize();
        return status;
    }

    default Arguments parse(List<String> words) {
        Arguments arguments = usage().parse(words);
        arguments.refuseOperands();
        return arguments;
    }
}
