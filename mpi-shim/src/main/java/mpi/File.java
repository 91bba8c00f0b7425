package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.file.DataAccess;
import io.rondo.file.OpenFile;
import io.rondo.file.PosixFile;
import java.nio.Buffer;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have opened together.
 *
 * <p><b>Positions.</b> A rank sees the file through its {@linkplain #setView view}, at first as plain bytes. Offsets count the
 * view's etypes, and skip its holes. A call with {@code At} in its name takes an offset. One with {@code Shared} or
 * {@code Ordered} uses the file pointer that all ranks share, and any other this rank's own. A pointer moves on by all that
 * the call asks for. A read stops at the end of the file, and its status tells how much it got.
 *
 * <p><b>Collectives.</b> All ranks must make the calls with {@code All} or {@code Ordered} in their names, and those that say
 * so, in the same order. If such a call fails on one rank, it fails on all.
 *
 * <p><b>Buffers</b> are those of {@link Comm}. <b>Errors</b> are thrown, unless {@link #setErrhandler} says otherwise.
 */
public final class File implements AutoCloseable {
    private final FileCalls calls;
    private final int amode;

    /** With the program's own datatypes, and with copies for when it has freed those. */
    private FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

    private FileView lastingView = view;

    /**
     * Opens a file. Collective.
     *
     * @param amode one of {@link MPI#MODE_RDONLY}, {@link MPI#MODE_WRONLY} and {@link MPI#MODE_RDWR}, plus other modes
     */
    public File(Comm comm, String filename, int amode) throws MPIException {
        this(comm, filename, amode, MPI.INFO_NULL);
    }

    /** Opens a file, with hints as for {@link #setInfo}. Collective. */
    public File(Comm comm, String filename, int amode, Info info) throws MPIException {
        this.calls = new FileCalls(comm, Objects.requireNonNull(filename, "the name is null"), amode, info);
        this.amode = amode;
    }

    /** Deletes a file. Not collective. */
    public static void delete(String filename) throws MPIException {
        Library.session();
        try {
            PosixFile.delete(filename);
        } catch (RondoException e) {
            throw MPI.ERRORS_RETURN.handle("File.delete of \"" + filename + "\"", e);
        }
    }

    /** The same: no hint has an effect. */
    public static void delete(String filename, Info info) throws MPIException {
        delete(filename);
    }

    /**
     * Waits for the calls that are under way, and closes the file. Collective: it returns when all ranks have closed it, unless
     * one of them is waiting for this rank instead. As in Open MPI, it does not {@link #sync}.
     */
    @Override
    public void close() throws MPIException {
        calls.close();
    }

    /** Returns when all that the ranks have written is on the storage device. Collective. */
    public void sync() throws MPIException {
        calls.runCollective("sync", file -> file.sync("sync"));
    }

    /** The size in bytes. */
    public long getSize() throws MPIException {
        return calls.run("getSize", file -> file.size("getSize"));
    }

    /** Cuts the file off at so many bytes, or extends it with zeros. The file pointers stay. Collective. */
    public void setSize(long size) throws MPIException {
        calls.runCollective("setSize", file -> file.resize("setSize", size, false));
    }

    /** Reserves room on the device for the first bytes of the file, and extends it if it is shorter. Collective. */
    public void preallocate(long size) throws MPIException {
        calls.runCollective("preallocate", file -> file.resize("preallocate", size, true));
    }

    /** The ranks that opened the file. */
    public Group getGroup() throws MPIException {
        return calls.query("getGroup", file -> new Group(calls.ranks.local()));
    }

    /** The mode that the file was opened with. */
    public int getAMode() throws MPIException {
        return calls.query("getAMode", file -> amode);
    }

    /**
     * Adds hints, or replaces those with the same keys. Rank 0's {@code cb_buffer_size}, {@code cb_nodes} and
     * {@code collective_buffering} have an effect, and so has {@code file_perm} when a file is created. Collective.
     */
    public void setInfo(Info info) throws MPIException {
        calls.runCollective("setInfo", file -> file.addHints("setInfo", FileCalls.hintsOf(info)));
    }

    /** A copy of the hints that were given, and of the values in force. */
    public Info getInfo() throws MPIException {
        Map<String, String> hints = calls.query("getInfo", OpenFile::hints);
        return new Info(hints, false);
    }

    /**
     * Chooses the part of the file that this rank sees, and puts both file pointers at its start. Collective.
     *
     * @param disp the byte at which it begins; with {@link MPI#MODE_SEQUENTIAL} also {@link MPI#DISPLACEMENT_CURRENT}
     * @param etype the unit of offsets
     * @param filetype etypes and holes, which are repeated over the rest of the file
     * @param datarep {@code "native"} or {@code "internal"} for bytes as in memory, or {@code "external32"} for big-endian
     */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) throws MPIException {
        setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
    }

    /** The same, with hints as for {@link #setInfo}. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) throws MPIException {
        calls.runCollective("setView", file -> {
            long etypeBytes = Buffers.layoutOf(etype).size();
            Buffers.layoutOf(filetype);
            return file.setView("setView", disp, etypeBytes, filetype.map(), datarep, FileCalls.hintsOf(info));
        });
        long start = calls.query("setView", file -> file.view().displacement);
        view = new FileView(start, etype, filetype, datarep);
        lastingView = new FileView(start, etype.outliveFree(), filetype.outliveFree(), datarep);
    }

    /** The view. In place of a datatype that the program has freed it has a new copy. */
    public FileView getView() {
        return new FileView(
                view.getDisp(),
                view.getEType().isNull() ? lastingView.getEType().outliveFree() : view.getEType(),
                view.getFileType().isNull() ? lastingView.getFileType().outliveFree() : view.getFileType(),
                view.getDataRep());
    }

    /** The extent of a datatype in the file, in base elements. It is that in memory in every data representation. */
    public int getTypeExtent(Datatype type) throws MPIException {
        long units = calls.query("getTypeExtent", file -> Datatype.mapOf(type).extent() / type.base.unit);
        if (units != (int) units) {
            throw calls.raise("getTypeExtent", ErrorClass.COUNT.error("the answer, %d, does not fit an int", units));
        }
        return (int) units;
    }

    /** Whether each read and write happens as a whole, before or after any other that overlaps it. Collective. */
    public void setAtomicity(boolean atomicity) throws MPIException {
        calls.runCollective("setAtomicity", file -> file.setAtomic("setAtomicity", atomicity));
    }

    /** What {@link #setAtomicity} chose; false at first. */
    public boolean getAtomicity() throws MPIException {
        return calls.query("getAtomicity", OpenFile::isAtomic);
    }

    /** Moves this rank's file pointer to so many etypes after {@link MPI#SEEK_SET}, {@code SEEK_CUR} or {@code SEEK_END}. */
    public void seek(long offset, int whence) throws MPIException {
        calls.run("seek", file -> file.seek("seek", offset, whence));
    }

    /** The same for the shared file pointer. Collective. */
    public void seekShared(long offset, int whence) throws MPIException {
        calls.runCollective("seekShared", file -> file.seekShared("seekShared", offset, whence));
    }

    /** This rank's file pointer, in etypes. */
    public long getPosition() throws MPIException {
        return calls.query("getPosition", OpenFile::position);
    }

    /** The shared file pointer, in etypes. */
    public long getPositionShared() throws MPIException {
        return calls.query("getPositionShared", file -> file.sharedPosition("getPositionShared"));
    }

    /** The byte of the file at which an offset of the view lies. */
    public long getByteOffset(long offset) throws MPIException {
        return calls.query("getByteOffset", file -> file.byteOffset(offset));
    }

    /** Chooses what happens when a call fails. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        Objects.requireNonNull(errhandler, "the error handler is null");
        calls.query("setErrhandler", file -> calls.errhandler = errhandler);
    }

    /** The error handler in force: {@link MPI#ERRORS_RETURN} at first. */
    public Errhandler getErrhandler() throws MPIException {
        return calls.query("getErrhandler", file -> calls.errhandler);
    }

    /** Gives an error to the handler: ends the job if that is fatal, and otherwise returns. */
    public void callErrhandler(int errorCode) throws MPIException {
        calls.query("callErrhandler", file -> calls.errhandler)
                .report(errorCode, "callErrhandler(" + errorCode + ") was called on " + this);
    }

    @Override
    public String toString() {
        return "File[" + calls.name + "]";
    }

    /** Reads at an offset. */
    public Status readAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("readAt", DataAccess.READ_AT, offset, buf, count, type);
    }

    /** Writes at an offset. */
    public Status writeAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("writeAt", DataAccess.WRITE_AT, offset, buf, count, type);
    }

    /** {@link #readAt} on all ranks together, which is much faster for small interleaved blocks. */
    public Status readAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("readAtAll", DataAccess.READ_AT_ALL, offset, buf, count, type);
    }

    /** {@link #writeAt} on all ranks together, which is much faster for small interleaved blocks. */
    public Status writeAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("writeAtAll", DataAccess.WRITE_AT_ALL, offset, buf, count, type);
    }

    /** Reads at this rank's file pointer. */
    public Status read(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("read", DataAccess.READ, 0, buf, count, type);
    }

    /** Writes at this rank's file pointer. */
    public Status write(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("write", DataAccess.WRITE, 0, buf, count, type);
    }

    /** {@link #read} on all ranks together, which is much faster for small interleaved blocks. */
    public Status readAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("readAll", DataAccess.READ_ALL, 0, buf, count, type);
    }

    /** {@link #write} on all ranks together, which is much faster for small interleaved blocks. */
    public Status writeAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("writeAll", DataAccess.WRITE_ALL, 0, buf, count, type);
    }

    /** Reads at the shared file pointer. All ranks must have the same view. */
    public Status readShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("readShared", DataAccess.READ_SHARED, 0, buf, count, type);
    }

    /** Writes at the shared file pointer. All ranks must have the same view. */
    public Status writeShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("writeShared", DataAccess.WRITE_SHARED, 0, buf, count, type);
    }

    /** Reads at the shared file pointer, each rank after those below it. All ranks must have the same view. */
    public Status readOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("readOrdered", DataAccess.READ_ORDERED, 0, buf, count, type);
    }

    /** Writes at the shared file pointer, each rank after those below it. All ranks must have the same view. */
    public Status writeOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.await("writeOrdered", DataAccess.WRITE_ORDERED, 0, buf, count, type);
    }

    /** Starts a {@link #readAt}. */
    public Request iReadAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iReadAt", DataAccess.READ_AT, offset, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iReadAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadAt(offset, (Object) buf, count, type);
    }

    /** Starts a {@link #writeAt}. */
    public Request iWriteAt(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iWriteAt", DataAccess.WRITE_AT, offset, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iWriteAt(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteAt(offset, (Object) buf, count, type);
    }

    /** Starts a {@link #readAtAll}. */
    public Request iReadAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iReadAtAll", DataAccess.READ_AT_ALL, offset, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iReadAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadAtAll(offset, (Object) buf, count, type);
    }

    /** Starts a {@link #writeAtAll}. */
    public Request iWriteAtAll(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iWriteAtAll", DataAccess.WRITE_AT_ALL, offset, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iWriteAtAll(long offset, @Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteAtAll(offset, (Object) buf, count, type);
    }

    /** Starts a {@link #read}. */
    public Request iRead(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iRead", DataAccess.READ, 0, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iRead(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iRead((Object) buf, count, type);
    }

    /** Starts a {@link #write}. */
    public Request iWrite(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iWrite", DataAccess.WRITE, 0, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iWrite(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWrite((Object) buf, count, type);
    }

    /** Starts a {@link #readAll}. */
    public Request iReadAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iReadAll", DataAccess.READ_ALL, 0, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iReadAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadAll((Object) buf, count, type);
    }

    /** Starts a {@link #writeAll}. */
    public Request iWriteAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iWriteAll", DataAccess.WRITE_ALL, 0, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iWriteAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteAll((Object) buf, count, type);
    }

    /** Starts a {@link #readShared}. */
    public Request iReadShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iReadShared", DataAccess.READ_SHARED, 0, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iReadShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iReadShared((Object) buf, count, type);
    }

    /** Starts a {@link #writeShared}. */
    public Request iWriteShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return calls.request("iWriteShared", DataAccess.WRITE_SHARED, 0, buf, count, type);
    }

    /** The same, with the signature that Open MPI has. */
    public Request iWriteShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iWriteShared((Object) buf, count, type);
    }

    /** Starts a {@link #readAtAll} as a split collective, of which a file has one at a time. */
    public void readAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        calls.beginSplit("readAtAllBegin", DataAccess.READ_AT_ALL, offset, buf, count, type);
    }

    /** Waits for what {@link #readAtAllBegin} started. */
    public Status readAtAllEnd(@Nullable Object buf) throws MPIException {
        return calls.endSplit("readAtAllEnd");
    }

    /** Starts a {@link #writeAtAll} as a split collective, of which a file has one at a time. */
    public void writeAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type) throws MPIException {
        calls.beginSplit("writeAtAllBegin", DataAccess.WRITE_AT_ALL, offset, buf, count, type);
    }

    /** Waits for what {@link #writeAtAllBegin} started. */
    public Status writeAtAllEnd(@Nullable Object buf) throws MPIException {
        return calls.endSplit("writeAtAllEnd");
    }

    /** Starts a {@link #readAll} as a split collective, of which a file has one at a time. */
    public void readAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        calls.beginSplit("readAllBegin", DataAccess.READ_ALL, 0, buf, count, type);
    }

    /** Waits for what {@link #readAllBegin} started. */
    public Status readAllEnd(@Nullable Object buf) throws MPIException {
        return calls.endSplit("readAllEnd");
    }

    /** Starts a {@link #writeAll} as a split collective, of which a file has one at a time. */
    public void writeAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        calls.beginSplit("writeAllBegin", DataAccess.WRITE_ALL, 0, buf, count, type);
    }

    /** Waits for what {@link #writeAllBegin} started. */
    public Status writeAllEnd(@Nullable Object buf) throws MPIException {
        return calls.endSplit("writeAllEnd");
    }

    /** Starts a {@link #readOrdered} as a split collective, of which a file has one at a time. */
    public void readOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        calls.beginSplit("readOrderedBegin", DataAccess.READ_ORDERED, 0, buf, count, type);
    }

    /** Waits for what {@link #readOrderedBegin} started. */
    public Status readOrderedEnd(@Nullable Object buf) throws MPIException {
        return calls.endSplit("readOrderedEnd");
    }

    /** Starts a {@link #writeOrdered} as a split collective, of which a file has one at a time. */
    public void writeOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
        calls.beginSplit("writeOrderedBegin", DataAccess.WRITE_ORDERED, 0, buf, count, type);
    }

    /** Waits for what {@link #writeOrderedBegin} started. */
    public Status writeOrderedEnd(@Nullable Object buf) throws MPIException {
        return calls.endSplit("writeOrderedEnd");
    }
}
