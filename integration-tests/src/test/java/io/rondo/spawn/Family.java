package io.rondo.spawn;

import static io.rondo.spawn.Spawning.expect;
import static io.rondo.spawn.Spawning.expectError;
import static io.rondo.spawn.Spawning.info;
import static io.rondo.spawn.Spawning.java;
import static io.rondo.spawn.Spawning.spawn;
import static io.rondo.spawn.Spawning.talk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Comm;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;

/** Parents, children and grandchildren. The first argument names a process's part. */
public final class Family {
    private static final Intracomm WORLD = MPI.COMM_WORLD;

    private Family() {}

    public static void main(String[] args) throws IOException {
        MPI.Init(args);
        Intercomm parent = Intercomm.getParent();
        switch (args[0]) {
            case "commands" -> spawnsSeveralCommands(Path.of(args[1]));
            case "command" -> describesItself(parent, args);
            case "failures" -> failsToSpawn(Path.of(args[1]));
            case "ancestor" -> meetsItsGrandchild();
            case "middle" -> introduces(parent);
            case "grandchild" -> meets(parent.merge(true), 0);
            case "hosts" -> spawnsOn(args[1], args[2]);
            case "host" -> {
                System.out.println("child on " + MPI.getProcessorName() + " with " + args[1]);
                talk(parent);
                parent.disconnect();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        MPI.Finalize();
    }

    /** The second command is a script that does not exec its java. Nobody disconnects. */
    private static void spawnsSeveralCommands(Path folder) throws IOException {
        expect(Intercomm.getParent().isNull(), true);
        int root = WORLD.getSize() - 1;
        int[] codes = {-1, -1, -1, -1};
        Intercomm children;
        if (WORLD.getRank() == root) {
            Path script =
                    Files.writeString(folder.resolve("child"), "#!/bin/sh\n\"$JAVA_HOME/bin/java\" \"$@\"\nexit\n");
            expect(script.toFile().setExecutable(true), true);
            children = WORLD.spawnMultiple(
                    new String[] {"java", "child"},
                    new String[][] {java(Family.class, "command", "two words", ""), java(Family.class, "command")},
                    new int[] {2, 1},
                    new Info[] {
                        info("wdir", folder.toString(), "host", "localhost"),
                        info("path", "/absent:" + folder, "env", "A=1\nMARK=a=b")
                    },
                    root,
                    codes);
        } else {
            children = WORLD.spawnMultiple(null, null, null, null, root, codes);
        }
        expect(codes, new int[] {MPI.SUCCESS, MPI.SUCCESS, MPI.SUCCESS, -1});
        expect(children.getRemoteSize(), 3);
        works(children, false);
    }

    private static void describesItself(Intercomm parent, String[] args) {
        expect(Comm.compare(parent, Intercomm.getParent()), MPI.IDENT);
        expect(parent.getName(), "MPI_COMM_PARENT");
        expect((int) WORLD.getAttr(MPI.UNIVERSE_SIZE) >= WORLD.getSize(), true);
        System.out.println(WORLD.getRank() + " of " + WORLD.getSize() + ": app " + WORLD.getAttr(MPI.APPNUM) + " "
                + List.of(args) + " " + System.getenv("MARK") + " " + Files.exists(Path.of("child")));
        works(parent, true);
    }

    private static void works(Intercomm inter, boolean high) {
        talk(inter);
        int[] sum = new int[1];
        inter.allReduce(new int[] {1}, sum, 1, MPI.INT, MPI.SUM);
        expect(sum[0], inter.getRemoteSize());
        Intracomm all = inter.dup().merge(high);
        expect(all.getRank(), inter.getRank() + (high ? inter.getRemoteSize() : 0));
        expect(all.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL).getSize() >= inter.getSize(), true);
        talk(all.split(all.getRank() % 2, -all.getRank()));
    }

    private static void failsToSpawn(Path folder) {
        WORLD.setErrhandler(MPI.ERRORS_RETURN);
        fails("no executable file \"absent\"", "absent", null, MPI.INFO_NULL);
        fails("exited with status 1", "java", new String[] {"NoSuchClass"}, MPI.INFO_NULL);
        fails("without calling MPI.Init", "true", null, MPI.INFO_NULL);
        fails("which is no folder", "true", null, info("wdir", folder + "/absent"));
        fails("within 0.1 s", "sleep", new String[] {"600"}, info("timeout", "0.1"));
        fails("only a job under mpirun or Hydra", "true", null, info("host", "elsewhere.invalid"));
        expectError(MPI.ERR_ROOT, "no rank 9", () -> WORLD.spawn("true", null, 1, MPI.INFO_NULL, 9, null));
        expectError(
                WORLD.getRank() == 0 ? MPI.ERR_ARG : MPI.ERR_SPAWN,
                "is negative",
                () -> WORLD.spawn("true", null, -1, MPI.INFO_NULL, 0, null));
        expect(ProcessHandle.current().children().count(), 0L);
        talk(WORLD);
    }

    private static void fails(String cause, String command, String[] arguments, Info info) {
        int[] codes = new int[2];
        expectError(MPI.ERR_SPAWN, cause, () -> WORLD.spawn(command, arguments, 2, info, 0, codes));
        expect(codes, new int[] {MPI.ERR_SPAWN, MPI.ERR_SPAWN});
    }

    /** This job's group joins one of the two others, of which it has never met the second. */
    private static void meetsItsGrandchild() {
        Intercomm middle = spawn(WORLD, 1, Family.class, "middle");
        Intercomm both = middle.createIntercomm(WORLD, 0, 0, 7);
        Group first = both.getRemoteGroup();
        expect(Group.translateRanks(middle.getRemoteGroup(), new int[] {0}, first), new int[] {0});
        middle.disconnect();
        Intracomm all = both.merge(false);
        both.disconnect();
        expect(all.getSize(), WORLD.getSize() + 2);
        talk(all);
        all.disconnect();
    }

    private static void introduces(Intercomm parent) {
        Intercomm child = spawn(WORLD, 1, Family.class, "grandchild");
        Intracomm pair = child.merge(false);
        Intercomm both = parent.createIntercomm(pair, 0, 0, 7);
        parent.disconnect();
        expect(Intercomm.getParent().isNull(), true);
        finishMeeting(both);
    }

    private static void meets(Intracomm pair, int leader) {
        finishMeeting(MPI.COMM_SELF.createIntercomm(pair, leader, 0, 7));
    }

    private static void finishMeeting(Intercomm both) {
        Intracomm all = both.merge(true);
        both.disconnect();
        talk(all);
        all.disconnect();
    }

    private static void spawnsOn(String host, String argument) {
        Intercomm children = WORLD.spawn("java", java(Family.class, "host", argument), 1, info("host", host), 0, null);
        talk(children);
        children.disconnect();
    }
}
