package io.rondo.bench.buffer;

import java.nio.ByteBuffer;

/** The buffers that Java can address itself. */
final class HostMessageBuffers {
    private HostMessageBuffers() {}

    static MessageBuffer array(ElementType type, int elements) {
        return switch (type) {
            case BYTE -> {
                byte[] array = new byte[elements];
                yield new Bytes(array, ByteBuffer.wrap(array));
            }
            case HALF, BFLOAT16 -> new WideArray(new short[elements], type.bytes());
            case INT -> new WideArray(new int[elements], type.bytes());
            case LONG -> new WideArray(new long[elements], type.bytes());
            case FLOAT -> new WideArray(new float[elements], type.bytes());
            case DOUBLE -> new WideArray(new double[elements], type.bytes());
        };
    }

    static MessageBuffer of(ByteBuffer buffer) {
        return new Bytes(buffer, buffer);
    }

    record Bytes(Object handle, ByteBuffer view) implements MessageBuffer {
        @Override
        public void write(long offset, ByteBuffer chunk) {
            view.put((int) offset, chunk, 0, chunk.limit());
        }

        @Override
        public void read(long offset, ByteBuffer chunk) {
            chunk.put(0, view, (int) offset, chunk.limit());
        }
    }

    /** An array of elements wider than a byte. */
    private record WideArray(Object handle, int elementBytes) implements MessageBuffer {
        @Override
        public void write(long offset, ByteBuffer chunk) {
            int first = (int) (offset / elementBytes);
            int count = chunk.limit() / elementBytes;
            if (handle instanceof short[] array) {
                chunk.asShortBuffer().get(array, first, count);
            } else if (handle instanceof int[] array) {
                chunk.asIntBuffer().get(array, first, count);
            } else if (handle instanceof long[] array) {
                chunk.asLongBuffer().get(array, first, count);
            } else if (handle instanceof float[] array) {
                chunk.asFloatBuffer().get(array, first, count);
            } else {
                chunk.asDoubleBuffer().get((double[]) handle, first, count);
            }
        }

        @Override
        public void read(long offset, ByteBuffer chunk) {
            int first = (int) (offset / elementBytes);
            int count = chunk.limit() / elementBytes;
            if (handle instanceof short[] array) {
                chunk.asShortBuffer().put(array, first, count);
            } else if (handle instanceof int[] array) {
                chunk.asIntBuffer().put(array, first, count);
            } else if (handle instanceof long[] array) {
                chunk.asLongBuffer().put(array, first, count);
            } else if (handle instanceof float[] array) {
                chunk.asFloatBuffer().put(array, first, count);
            } else {
                chunk.asDoubleBuffer().put((double[]) handle, first, count);
            }
        }
    }
}
