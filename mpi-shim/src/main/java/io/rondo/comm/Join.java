package io.rondo.comm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.collective.Collectives;
import io.rondo.comm.Communicator.GroupWithIds;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.network.ForeignProcesses;
import io.rondo.network.ForeignProcesses.Claim;
import io.rondo.network.ProcessId;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.Link;
import io.rondo.transport.TransportKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Makes an intercommunicator of two groups whose leaders can swap tables, by messages or through a port. In each round every
 * rank contributes a row, the leaders swap their groups' rows, and each tells its own group.
 *
 * <ol>
 *   <li>Who the members are, and their context ids. That is all if they are of one job.
 *   <li>Their addresses, from which each pair of foreign processes chooses its transport.
 *   <li>Their ends of the links.
 *   <li>That all have connected, so that they may send.
 * </ol>
 *
 * A rank that fails sends its error in place of its next row, and all ranks throw it.
 */
public final class Join {
    /** A row begins with the ordinal of an error class, or this, and with its length in bytes. */
    private static final int NO_ERROR = -1;

    private static final int HEADER_INTS = 2;
    private static final byte[] NOTHING = {};

    private final Communicator group;
    private final int leader;
    private final UnaryOperator<int[]> leaders;
    private final String call;
    private final ErrorClass leadersFailure;
    private final PointToPoint p2p;
    private final ForeignProcesses foreign;
    private final IntExchange exchange;

    /** The links to the foreign members of the other group, and the ranks of those. */
    private final List<Link> links = new ArrayList<>();

    private final List<Integer> linkedRanks = new ArrayList<>();
    /** On the numbers of the foreign members of both groups. */
    private final List<Claim> claims = new ArrayList<>();

    private int pinned;

    private record Rows(List<ByteBuffer> ours, List<ByteBuffer> theirs) {}

    /** A member, with its context ids for the intercommunicator and for the hidden whole. */
    private record Member(ProcessId process, int id, int wholeId) {}

    private Join(Communicator group, int leader, UnaryOperator<int[]> leaders, String call, ErrorClass leadersFailure) {
        this.group = group;
        this.leader = leader;
        this.leaders = leaders;
        this.call = call;
        this.leadersFailure = leadersFailure;
        p2p = group.p2p;
        foreign = p2p.network.foreign();
        exchange = new IntExchange(group, call);
    }

    /**
     * Joins a group with another.
     *
     * @param leaders gives the other leader a table and returns that one's; only the leader uses it
     * @param leadersFailure what the other ranks throw if that fails
     */
    public static Communicator groups(
            Communicator group, int leader, UnaryOperator<int[]> leaders, String call, ErrorClass leadersFailure) {
        Join join = new Join(group, leader, leaders, call, leadersFailure);
        int id = group.newContextId();
        int wholeId = group.newContextId();
        try {
            return join.run(id, wholeId);
        } catch (RondoException e) {
            // A server may let accept time out without end.
            group.freeContextId(id);
            group.freeContextId(wholeId);
            throw e;
        } finally {
            join.links
                    .subList(0, join.pinned)
                    .forEach(link -> group.p2p.connections().unpin(link));
        }
    }

    private Communicator run(int id, int wholeId) {
        ByteBuffer own =
                foreign.idOf(p2p.processes.rank).write(ByteBuffer.allocate(ProcessId.BYTES + 2 * Integer.BYTES));
        own.putInt(id).putInt(wholeId);
        Rows rows = swap(exchange.allGather(row(NO_ERROR, own.array())));
        List<Member> ours = members(rows.ours);
        List<Member> theirs = members(rows.theirs);
        List<Member> both = new ArrayList<>(ours);
        both.addAll(ours.get(0).process.precedes(theirs.get(0).process) ? ours.size() : 0, theirs);
        List<ProcessId> processes = both.stream().map(Member::process).toList();
        if (new HashSet<>(processes).size() < processes.size()) {
            throw ErrorClass.COMM.error("the two groups overlap");
        }
        if (processes.stream().anyMatch(foreign::isForeign)) {
            p2p.connections().forgetUnclaimed();
            claims.addAll(group.local().claims);
            List<ByteBuffer> addresses = round(foreign::ownAddress).theirs;
            List<ByteBuffer> ends = round(() -> openEnds(theirs, addresses)).theirs;
            round(() -> connect(ends));
        }
        return group.newInter(numbered(ours, false), numbered(theirs, false), numbered(both, true));
    }

    /** The row holds an end for each rank of the other group, and then this rank's UCX address if any needs it. */
    private byte[] openEnds(List<Member> theirs, List<ByteBuffer> addresses) {
        byte[] ownSettings = p2p.network.job.attachments().get(p2p.processes.rank);
        for (int rank = 0; rank < theirs.size(); rank++) {
            ProcessId process = theirs.get(rank).process;
            if (foreign.isForeign(process)) {
                byte[] address = rest(addresses.get(rank));
                Collectives.requireSameSettings(ownSettings, foreign.attachmentIn(address, process));
                Claim claim = foreign.meet(process, address);
                claims.add(claim);
                links.add(foreign.linkTo(claim.peer()));
                linkedRanks.add(rank);
            }
        }
        p2p.connections().awaitGoodbyes(links, call);
        int overShm =
                Collections.frequency(links.stream().map(link -> link.kind).toList(), TransportKind.SHM);
        byte[] ucx = overShm < links.size() ? p2p.network.ucx().address() : NOTHING;
        ByteBuffer row = ByteBuffer.allocate(theirs.size() * Link.END_BYTES + ucx.length);
        for (int i = 0; i < links.size(); i++) {
            pinned++;
            row.put(linkedRanks.get(i) * Link.END_BYTES, p2p.connections().pin(links.get(i), overShm));
        }
        return row.put(theirs.size() * Link.END_BYTES, ucx).array();
    }

    private byte[] connect(List<ByteBuffer> ends) {
        for (int i = 0; i < links.size(); i++) {
            ByteBuffer row = ends.get(linkedRanks.get(i));
            ByteBuffer end = row.slice(group.rank * Link.END_BYTES, Link.END_BYTES);
            p2p.connections().connect(links.get(i), end, rest(row.position(group.size * Link.END_BYTES)), call);
        }
        return NOTHING;
    }

    private Rows round(Supplier<byte[]> contribution) {
        int[] row;
        try {
            row = row(NO_ERROR, contribution.get());
        } catch (RondoException e) {
            row = errorRow(e.errorClass, "on rank " + group.rank + " of its group: " + e.getMessage());
        }
        return swap(exchange.allGatherAnyLength(row));
    }

    private Rows swap(int[] ours) {
        int[] theirs = {};
        try {
            theirs = group.rank == leader ? leaders.apply(ours) : theirs;
        } catch (RondoException e) {
            exchange.bcast(leader, errorRow(leadersFailure, "on rank " + leader + ": " + e.getMessage()));
            throw e;
        }
        theirs = exchange.bcast(leader, theirs);
        return new Rows(rows(ours), rows(theirs));
    }

    private GroupWithIds numbered(List<Member> members, boolean whole) {
        int[] numbers = members.stream()
                .mapToInt(member -> foreign.numberOf(member.process))
                .toArray();
        int[] ids = members.stream()
                .mapToInt(member -> whole ? member.wholeId : member.id)
                .toArray();
        return new GroupWithIds(new ProcessGroup(numbers, claims), ids);
    }

    private static List<Member> members(List<ByteBuffer> rows) {
        return rows.stream()
                .map(row -> new Member(ProcessId.read(row), row.getInt(), row.getInt()))
                .toList();
    }

    private static int[] errorRow(ErrorClass errorClass, String message) {
        return row(errorClass.ordinal(), message.getBytes(UTF_8));
    }

    private static int[] row(int error, byte[] bytes) {
        int[] row = new int[HEADER_INTS + intsFor(bytes.length)];
        row[0] = error;
        row[1] = bytes.length;
        ByteBuffer.wrap(Arrays.copyOf(bytes, intsFor(bytes.length) * Integer.BYTES))
                .asIntBuffer()
                .get(row, HEADER_INTS, row.length - HEADER_INTS);
        return row;
    }

    /** Throws the first error among them. */
    private static List<ByteBuffer> rows(int[] table) {
        ByteBuffer bytes = ByteBuffer.allocate(table.length * Integer.BYTES);
        bytes.asIntBuffer().put(table);
        List<ByteBuffer> rows = new ArrayList<>();
        for (int at = 0; at < table.length; at += HEADER_INTS + intsFor(table[at + 1])) {
            ByteBuffer row = bytes.slice((at + HEADER_INTS) * Integer.BYTES, table[at + 1]);
            if (table[at] != NO_ERROR) {
                throw new RondoException(ErrorClass.values()[table[at]], new String(rest(row), UTF_8));
            }
            rows.add(row);
        }
        return rows;
    }

    private static int intsFor(int bytes) {
        return (bytes + Integer.BYTES - 1) / Integer.BYTES;
    }

    private static byte[] rest(ByteBuffer row) {
        byte[] bytes = new byte[row.remaining()];
        row.get(bytes);
        return bytes;
    }
}
