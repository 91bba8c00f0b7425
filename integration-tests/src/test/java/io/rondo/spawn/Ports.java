package io.rondo.spawn;

import static io.rondo.spawn.Spawning.bcast;
import static io.rondo.spawn.Spawning.entries;
import static io.rondo.spawn.Spawning.expect;
import static io.rondo.spawn.Spawning.expectError;
import static io.rondo.spawn.Spawning.info;
import static io.rondo.spawn.Spawning.spawn;
import static io.rondo.spawn.Spawning.talk;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;

/** A server and its client, the two halves of one job, or a job that takes the server's name too. */
final class Ports {
    private static final Intracomm WORLD = MPI.COMM_WORLD;
    private static final String SERVICE = "a service/with any name";
    private static final int ROUNDS = 8;

    private Ports() {}

    public static void main(String[] args) throws InterruptedException {
        MPI.InitThread(args, MPI.THREAD_MULTIPLE);
        switch (args[0]) {
            case "halves" -> joinsItsHalves();
            case "namesake" -> {
                Intracomm.publishName(SERVICE, "ours");
                spawn(WORLD, 1, Ports.class, "relative").disconnect();
                System.out.println("published");
                Thread.sleep(Long.MAX_VALUE);
            }
            case "relative" -> {
                expect(Intracomm.lookupName(SERVICE), "ours");
                Intercomm.getParent().disconnect();
            }
            default -> reconnects(args[0].equals("server"));
        }
        MPI.Finalize();
    }

    private static void joinsItsHalves() {
        WORLD.setErrhandler(MPI.ERRORS_RETURN);
        boolean even = WORLD.getRank() % 2 == 0;
        Intracomm half = WORLD.split(even ? 0 : 1, 0);
        String port = bcast(WORLD, WORLD.getRank() == 0 ? Intracomm.openPort() : "", 0);
        if (even) {
            expectError(MPI.ERR_PORT, "nobody connected", () -> half.accept(port, info("timeout", "0.05"), 0));
        }
        WORLD.barrier();
        if (!even) {
            String wrong = port.substring(0, port.lastIndexOf('/') + 1) + "0".repeat(64);
            expectError(MPI.ERR_PORT, "its name is not the one given", () -> half.connect(wrong, 0));
            expectError(MPI.ERR_PORT, "not a name that openPort gives", () -> half.connect("nonsense", 0));
            expectError(MPI.ERR_PORT, "nobody accepted", () -> half.connect(port, info("timeout", "0.05"), 0));
            expectError(MPI.ERR_PORT, "opened by another process", () -> Intracomm.closePort(port));
        }
        WORLD.barrier();
        Intercomm inter = even ? half.accept(half.getRank() == 0 ? port : null, 0) : half.connect(port + "\n", 0);
        talk(inter);
        expect(Group.compare(inter.merge(false).getGroup(), WORLD.getGroup()), MPI.SIMILAR);
        inter.disconnect();

        if (WORLD.getRank() == 0) {
            Intracomm.publishName(SERVICE, port);
        }
        WORLD.barrier();
        expect(Intracomm.lookupName(SERVICE), port);
        expectError(MPI.ERR_SERVICE, "already published", () -> Intracomm.publishName(SERVICE, "other"));
        expectError(MPI.ERR_SERVICE, "for another port", () -> Intracomm.unpublishName(SERVICE, "other"));
        WORLD.barrier();
        if (WORLD.getRank() == 0) {
            Intracomm.unpublishName(SERVICE, port);
            Intracomm.closePort(port);
        }
        WORLD.barrier();
        expectError(MPI.ERR_NAME, "not published", () -> Intracomm.lookupName(SERVICE));
        expectError(MPI.ERR_SERVICE, "not published", () -> Intracomm.unpublishName(SERVICE, port));
        expectError(MPI.ERR_PORT, "closed", () -> half.connect(port, 0));
    }

    /** Each side gives up its communicators when it likes, so links are found open, half closed and closed. */
    private static void reconnects(boolean serves) throws InterruptedException {
        String port = null;
        if (WORLD.getRank() == 0 && serves) {
            port = Intracomm.openPort();
            Intracomm.publishName(SERVICE, port);
            System.out.println("published");
        } else if (WORLD.getRank() == 0) {
            port = Intracomm.lookupName(SERVICE);
        }
        String name = port;
        Intercomm first = serves ? WORLD.accept(name, 0) : WORLD.connect(name, 0);
        Group others = first.getRemoteGroup();
        talk(first);
        first.disconnect();
        int descriptors = entries("/proc/self/fd");

        Random random = new Random(serves ? 1 : 2);
        List<Intercomm> held = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            Intercomm inter = serves ? WORLD.accept(name, 0) : WORLD.connect(name, 0);
            expect(Group.compare(inter.getRemoteGroup(), others), MPI.IDENT);
            talk(inter);
            held.add(inter);
            if (random.nextInt(3) > 0) {
                held.forEach(Intercomm::free);
                held.clear();
            }
        }
        held.forEach(Intercomm::free);

        Intracomm twin = WORLD.dup();
        Thread other = new Thread(() -> meet(twin, serves, name));
        other.start();
        meet(WORLD, serves, name);
        other.join();
        twin.free();
        meet(WORLD, serves, name);
        for (long start = System.nanoTime(); entries("/proc/self/fd") > descriptors; Thread.sleep(10)) {
            expect(System.nanoTime() - start < 20_000_000_000L, true);
            WORLD.iProbe(0, 0);
        }
    }

    private static void meet(Intracomm group, boolean serves, String port) {
        Intercomm inter = serves ? group.accept(port, 0) : group.connect(port, 0);
        talk(inter);
        inter.disconnect();
    }
}
