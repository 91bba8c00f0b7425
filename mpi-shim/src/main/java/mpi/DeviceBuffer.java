package mpi;

import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.JCudaObjects;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.Devices;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Elements in GPU memory, or in pinned host memory, that any call takes as a buffer. It checks its bounds, may exceed
 * 2 GiB, and needs NVIDIA's driver but not JCuda. Rondo's addition to the bindings.
 *
 * <pre>{@code
 * try (DeviceBuffer<float[]> field = DeviceBuffer.allocate(float[].class, n).on(stream)) {
 *     launchKernel(field.address(), stream);
 *     comm.send(field.slice(0, width), width, MPI.FLOAT, above, 0);   // waits for the kernel
 * }
 * }</pre>
 *
 * <p>An instance is an immutable view, which threads may share. It can be used before {@code Init} and after
 * {@code Finalize}. A failure of CUDA is an {@link MPIException}, whatever the error handlers say.
 *
 * @param <A> the primitive array type that holds the same elements, such as {@code float[]}
 */
public final class DeviceBuffer<A> implements AutoCloseable {
    final Class<A> type;
    private final DeviceMemory memory;
    private final long elementBytes;
    private final CudaPointer view;

    private DeviceBuffer(DeviceMemory memory, Class<A> type, long elementBytes, CudaPointer view) {
        this.memory = memory;
        this.type = type;
        this.elementBytes = elementBytes;
        this.view = view;
    }

    /**
     * Allocates elements with undefined contents on the GPU of the calling thread's CUDA context. A thread without one
     * uses the GPU that {@link LocalGpu#select} chose, or else the first.
     */
    public static <A> DeviceBuffer<A> allocate(Class<A> arrayType, long length) throws MPIException {
        return whole(DeviceMemory.allocate(bytesOf(arrayType, length)), 0, arrayType, length);
    }

    /** Allocates pinned host memory, which a GPU reads and writes directly. Otherwise like {@link #allocate}. */
    public static <A> DeviceBuffer<A> allocatePinned(Class<A> arrayType, long length) throws MPIException {
        return whole(DeviceMemory.allocatePinned(bytesOf(arrayType, length)), 0, arrayType, length);
    }

    /** Views device, managed or pinned memory from any allocator. It stays the caller's to free. */
    public static <A> DeviceBuffer<A> wrap(Class<A> arrayType, long address, long length) throws MPIException {
        return borrow(arrayType, address, 0, length);
    }

    /** As {@link #wrap(Class, long, long)}, from a JCuda {@code CUdeviceptr} or {@code Pointer}. */
    public static <A> DeviceBuffer<A> wrap(Class<A> arrayType, Object pointer, long length) throws MPIException {
        JCudaObjects reader = JCudaObjects.readerOf(pointer);
        if (reader == null || reader.address(pointer) == 0) {
            throw new IllegalArgumentException("not a pointer to memory that CUDA allocated: " + pointer);
        }
        return borrow(arrayType, reader.address(pointer), reader.offset(pointer), length);
    }

    /** The number of elements. */
    public long length() {
        return view.bytes() / elementBytes;
    }

    /** The address of the first element. Through JCuda a kernel takes it as {@code Pointer.to(new long[] {address})}. */
    public long address() {
        memory.requireOpen();
        return view.address() + view.offset();
    }

    /** Whether this is pinned host memory rather than memory on a GPU. */
    public boolean isPinned() {
        return memory.isPinned();
    }

    /** A view of {@code length} elements from {@code index} on, tied to the same stream as this one. */
    public DeviceBuffer<A> slice(long index, long length) {
        Objects.checkFromIndexSize(index, length, length());
        return view(view.offset() + index * elementBytes, length * elementBytes, view.stream());
    }

    /**
     * A view that is tied to a CUDA stream. A call that is given the view touches the memory only after the work that
     * the stream holds when the call is made; work that is queued after the operation has completed sees its result.
     *
     * @param stream a {@code CUstream} handle of the memory's context; 0 is the default stream
     */
    public DeviceBuffer<A> on(long stream) {
        return view(view.offset(), view.bytes(), stream);
    }

    /** As {@link #on(long)}, for a JCuda {@code CUstream} or {@code cudaStream_t}. */
    public DeviceBuffer<A> on(Object stream) {
        return on(JCudaObjects.streamOf(stream));
    }

    /** Copies a whole array to the first elements. */
    public void copyFrom(A array) throws MPIException {
        copyFrom(array, 0, Array.getLength(array));
    }

    /**
     * Copies part of an array to the first {@code count} elements. The copy follows earlier work on this view's stream,
     * or else on the default stream, and has ended when this returns.
     */
    public void copyFrom(A array, int arrayIndex, int count) throws MPIException {
        memory.copy(part(array, arrayIndex, count), view.offset(), view.stream(), true);
    }

    /** Fills a whole array from the first elements. */
    public void copyTo(A array) throws MPIException {
        copyTo(array, 0, Array.getLength(array));
    }

    /** Fills part of an array from the first {@code count} elements. Otherwise like {@link #copyFrom(Object, int, int)}. */
    public void copyTo(A array, int arrayIndex, int count) throws MPIException {
        memory.copy(part(array, arrayIndex, count), view.offset(), view.stream(), false);
    }

    /** A new array of all the elements. */
    public A toArray() throws MPIException {
        A array = newArray(type, Math.toIntExact(length()));
        copyTo(array);
        return array;
    }

    /**
     * Pinned memory of less than 2 GiB as a direct buffer in native byte order. Memory from
     * {@link #allocatePinned} stays valid for as long as that buffer, or one derived from it, is reachable: after
     * {@link #close} it is ordinary memory with the same contents. Wrapped memory is valid until its owner frees it.
     *
     * @throws UnsupportedOperationException for memory on a GPU
     */
    public ByteBuffer asByteBuffer() {
        if (!isPinned()) {
            throw new UnsupportedOperationException("only pinned memory can be viewed as a ByteBuffer");
        }
        return memory.view(view.offset(), Math.toIntExact(view.bytes()));
    }

    /**
     * Closes this and every other view of the same memory, and frees the memory unless it was wrapped. Other ranks
     * unmap it first, so that it is back on the GPU when this returns. If operations are still using it they finish
     * normally, and it is freed after the last of them. Closing again does nothing.
     */
    @Override
    public void close() throws MPIException {
        memory.close();
    }

    @Override
    public String toString() {
        return (isPinned() ? "pinned " : "device ") + type.getComponentType() + "[" + length() + "]";
    }

    /** What the layers below take, for as long as they hold a {@link #lease}. */
    CudaPointer pointer() {
        return view;
    }

    Lease lease(Devices devices) {
        return memory.lease(devices);
    }

    private DeviceBuffer<A> view(long offset, long bytes, long stream) {
        return new DeviceBuffer<>(memory, type, elementBytes, new CudaPointer(view.address(), offset, bytes, stream));
    }

    private Memory part(A array, int arrayIndex, int count) {
        Objects.checkFromIndexSize(arrayIndex, count, Array.getLength(array));
        Objects.checkFromIndexSize(0, count, length());
        return Memory.of(type.cast(array)).slice(arrayIndex * elementBytes, count * elementBytes);
    }

    private static <A> DeviceBuffer<A> borrow(Class<A> type, long address, long offset, long length) {
        return whole(DeviceMemory.wrap(address, offset, bytesOf(type, length)), offset, type, length);
    }

    private static <A> DeviceBuffer<A> whole(DeviceMemory memory, long offset, Class<A> type, long length) {
        CudaPointer all = new CudaPointer(memory.address, offset, bytesOf(type, length), PointerCache.NO_STREAM);
        return new DeviceBuffer<>(memory, type, bytesOf(type, 1), all);
    }

    private static long bytesOf(Class<?> type, long length) {
        if (!type.isArray() || !type.getComponentType().isPrimitive()) {
            throw new IllegalArgumentException(type.getTypeName() + " is no primitive array type, as float[].class is");
        }
        if (length < 0 || length > Long.MAX_VALUE / Long.BYTES) {
            throw new IllegalArgumentException("a buffer cannot have " + length + " elements");
        }
        return length * Memory.of(newArray(type, 1)).size();
    }

    private static <A> A newArray(Class<A> type, int length) {
        return type.cast(Array.newInstance(type.getComponentType(), length));
    }
}
