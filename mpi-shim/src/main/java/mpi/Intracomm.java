package mpi;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.comm.Communicator;
import io.rondo.comm.Creation;
import io.rondo.diagnostics.ErrorClass;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group of ranks. Calls that make another communicator are collective, and give a rank that is
 * left out one whose {@link #isNull} is true. Topologies keep the order of the ranks, whatever {@code reorder} says.
 */
public class Intracomm extends Comm {
    Intracomm() {}

    /** A communicator with the same members, topology, attributes and hints, whose messages are separate. */
    @Override
    public Intracomm dup() throws MPIException {
        return duplicate(new Intracomm(), "dup", null, true);
    }

    /** {@link #dup} with other hints. */
    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        return duplicate(new Intracomm(), "dupWithInfo", Objects.requireNonNull(info), true);
    }

    /** Starts a {@link #dup}. The result can be used once its {@link #getRequest} has been completed. */
    @Override
    public Intracomm iDup() throws MPIException {
        return duplicate(new Intracomm(), "iDup", null, false);
    }

    /** The same as {@link #dup}. */
    @Override
    public Intracomm clone() {
        return dup();
    }

    /** Makes a communicator for each colour, ordered by key and then by rank. {@link MPI#UNDEFINED} stays out. */
    public final Intracomm split(int colour, int key) throws MPIException {
        return derive(new Intracomm(), "split", parent -> {
            if (colour < 0 && colour != MPI.UNDEFINED) {
                throw ErrorClass.ARG.error("the colour %d is negative", colour);
            }
            return Creation.split(parent, colour, key, null);
        });
    }

    /** With {@link #TYPE_SHARED}, makes a communicator for each node. {@link MPI#UNDEFINED} stays out. */
    public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        return derive(new Intracomm(), "splitType", parent -> {
            if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
                throw ErrorClass.ARG.error("the split type %d is neither TYPE_SHARED nor UNDEFINED", splitType);
            }
            return Creation.split(parent, splitType == TYPE_SHARED ? Creation.lowestOnNode(parent) : -1, key, null);
        });
    }

    /** Makes a communicator of a group. All ranks call it, with the same group or with groups that do not overlap. */
    public final Intracomm create(Group group) throws MPIException {
        return derive(new Intracomm(), "create", parent -> Creation.create(parent, Group.membersOf(group)));
    }

    /** Makes a communicator of a group whose members alone call it. The tag tells apart calls from several threads. */
    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        return derive(new Intracomm(), "createGroup", parent -> {
            PointToPointCalls.checkTag(tag);
            return Creation.createAmong(parent, Group.membersOf(group), tag);
        });
    }

    /** Arranges the first ranks in a grid with these lengths, whose periodic dimensions wrap around. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return CartComm.create(this, dims, periods);
    }

    /** Arranges the first ranks in a graph. The neighbours of node i end at {@code index[i]} in {@code edges}. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        return GraphComm.create(this, index, edges);
    }

    /**
     * Makes a distributed graph, of which any rank may name any edges: {@code degrees[i]} of them start at
     * {@code sources[i]}, and have the next entries of {@code destinations} and {@code weights}.
     */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights, Info info, boolean reorder)
            throws MPIException {
        return GraphComm.createDistributed(this, sources, degrees, destinations, weights);
    }

    /** Makes a distributed graph without weights, of which any rank may name any edges. */
    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return createDistGraph(sources, degrees, destinations, null, info, reorder);
    }

    /** Makes a distributed graph, of which each rank names the edges that end and start at it. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources,
            int @Nullable [] sourceWeights,
            int[] destinations,
            int @Nullable [] destWeights,
            Info info,
            boolean reorder)
            throws MPIException {
        return GraphComm.createAdjacent(this, sources, sourceWeights, destinations, destWeights);
    }

    /** Makes a distributed graph without weights, of which each rank names the edges that end and start at it. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
    }

    /**
     * Starts a job of {@code maxprocs} processes, and returns the communicator to it once they have all called
     * {@link MPI#Init}. They find theirs by {@link Intercomm#getParent}. The command {@code "java"} is this JVM's, with the
     * library and this class path added. Only the root's command, arguments, count and info are used.
     *
     * @param info may have the keys {@code wdir}, {@code path}, {@code env}, {@code host}, {@code hostfile} and
     *     {@code timeout}
     * @param errcodes null, or room for a code for each process: {@link MPI#SUCCESS} for all, or {@link MPI#ERR_SPAWN}
     */
    public final Intercomm spawn(
            @Nullable String command,
            String @Nullable [] argv,
            int maxprocs,
            @Nullable Info info,
            int root,
            int @Nullable [] errcodes)
            throws MPIException {
        @Nullable String[] commands = {command};
        return DynamicCalls.spawn(
                this,
                "spawn",
                commands,
                new String[][] {argv},
                new int[] {maxprocs},
                new Info[] {info},
                root,
                errcodes);
    }

    /** {@link #spawn} of several commands as one job. Ranks follow their order, and {@link MPI#APPNUM} tells them apart. */
    public final Intercomm spawnMultiple(
            String @Nullable [] commands,
            String @Nullable [] @Nullable [] argv,
            int @Nullable [] maxprocs,
            Info @Nullable [] info,
            int root,
            int @Nullable [] errcodes)
            throws MPIException {
        return DynamicCalls.spawn(this, "spawnMultiple", commands, argv, maxprocs, info, root, errcodes);
    }

    /** Opens a port at which this process can {@link #accept}, and returns its name. Whoever has the name may connect. */
    public static String openPort() throws MPIException {
        return openPort(MPI.INFO_NULL);
    }

    /** The same, at the address and number in the keys {@code ip_address} and {@code ip_port}. */
    public static String openPort(Info info) throws MPIException {
        return DynamicCalls.call("openPort", dynamic -> dynamic.openPort(DynamicCalls.hintsOf(info)));
    }

    /** Closes a port of this process. The communicators that were made through it stay. */
    public static void closePort(String name) throws MPIException {
        DynamicCalls.run("closePort", dynamic -> dynamic.closePort(name));
    }

    /** Waits for another group to {@link #connect} to a port that the root has opened. Only the root's name is used. */
    public final Intercomm accept(@Nullable String port, int root) throws MPIException {
        return accept(port, MPI.INFO_NULL, root);
    }

    /** The same, for no more seconds than the key {@code timeout} gives. */
    public final Intercomm accept(@Nullable String port, Info info, int root) throws MPIException {
        return DynamicCalls.accept(this, port, info, root);
    }

    /** Waits for the group that has this port to {@link #accept}. Only the root's name is used. */
    public final Intercomm connect(@Nullable String port, int root) throws MPIException {
        return connect(port, MPI.INFO_NULL, root);
    }

    /** The same, for no more seconds than the key {@code timeout} gives. */
    public final Intercomm connect(@Nullable String port, Info info, int root) throws MPIException {
        return DynamicCalls.connect(this, "connect", port, info, root);
    }

    /** Lets this user's processes find a port by a service's name, until it is unpublished or this process ends. */
    public static void publishName(String service, String port) throws MPIException {
        publishName(service, MPI.INFO_NULL, port);
    }

    /** The same. No hint has an effect. */
    public static void publishName(String service, Info info, String port) throws MPIException {
        DynamicCalls.run(
                "publishName",
                dynamic -> dynamic.publish(
                        DynamicCalls.required(service, "service's name"), DynamicCalls.required(port, "port's name")));
    }

    /** Takes a name back. Fails with {@link MPI#ERR_SERVICE} unless it is published for this port. */
    public static void unpublishName(String service, String port) throws MPIException {
        unpublishName(service, MPI.INFO_NULL, port);
    }

    /** The same. No hint has an effect. */
    public static void unpublishName(String service, Info info, String port) throws MPIException {
        DynamicCalls.run(
                "unpublishName",
                dynamic -> dynamic.unpublish(
                        DynamicCalls.required(service, "service's name"), DynamicCalls.required(port, "port's name")));
    }

    /** The port of a service. Fails with {@link MPI#ERR_NAME} if none is published. */
    public static String lookupName(String service) throws MPIException {
        return lookupName(service, MPI.INFO_NULL);
    }

    /** The same, after waiting for the name for as many seconds as the key {@code timeout} gives. */
    public static String lookupName(String service, Info info) throws MPIException {
        return DynamicCalls.call(
                "lookupName",
                dynamic ->
                        dynamic.lookUp(DynamicCalls.required(service, "service's name"), DynamicCalls.hintsOf(info)));
    }

    /** Gives rank i the combination of the vectors of ranks 0 to i. */
    public final void scan(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        reducing(sendBuf, recvBuf, count, type, op).await("scan", CollectiveKind.SCAN);
    }

    /** Starts {@link #scan(Object, Object, int, Datatype, Op)}. */
    public final Request iScan(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        return reducing(sendBuf, recvBuf, count, type, op).request("iScan", CollectiveKind.SCAN);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScan(@Nullable Buffer sendBuf, @Nullable Buffer recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        return iScan((Object) sendBuf, (Object) recvBuf, count, type, op);
    }

    /** Scans in place: the result replaces each rank's vector. */
    public final void scan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        reducing(null, buf, count, type, op).await("scan", CollectiveKind.SCAN);
    }

    /** Starts {@link #scan(Object, int, Datatype, Op)}. */
    public final Request iScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return reducing(null, buf, count, type, op).request("iScan", CollectiveKind.SCAN);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iScan((Object) buf, count, type, op);
    }

    /** Gives rank i the combination of the vectors of the ranks below it. Rank 0's buffer is left alone. */
    public final void exScan(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        reducing(sendBuf, recvBuf, count, type, op).await("exScan", CollectiveKind.EXSCAN);
    }

    /** Starts {@link #exScan(Object, Object, int, Datatype, Op)}. */
    public final Request iExScan(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        return reducing(sendBuf, recvBuf, count, type, op).request("iExScan", CollectiveKind.EXSCAN);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iExScan(@Nullable Buffer sendBuf, @Nullable Buffer recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        return iExScan((Object) sendBuf, (Object) recvBuf, count, type, op);
    }

    /** An exScan in place: the result replaces each rank's vector, except on rank 0. */
    public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        reducing(null, buf, count, type, op).await("exScan", CollectiveKind.EXSCAN);
    }

    /** Starts {@link #exScan(Object, int, Datatype, Op)}. */
    public final Request iExScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return reducing(null, buf, count, type, op).request("iExScan", CollectiveKind.EXSCAN);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iExScan((Object) buf, count, type, op);
    }

    /** The topology, for a call that needs this kind. */
    final <T> T topology(Class<T> kind, String description) {
        Communicator current = communicator();
        if (!kind.isInstance(current.topology)) {
            throw ErrorClass.TOPOLOGY.error("the communicator is not %s", description);
        }
        return kind.cast(current.topology);
    }

    /** The rank that the caller would have in a topology of this size. */
    final int rankAmong(int size) {
        return getRank() < size ? getRank() : MPI.UNDEFINED;
    }
}
