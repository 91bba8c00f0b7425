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
            case INT -> new Ints(new int[elements]);
            case FLOAT -> new Floats(new float[elements]);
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

    private record Ints(Object handle) implements MessageBuffer {
        @Override
        public void write(long offset, ByteBuffer chunk) {
            chunk.asIntBuffer().get((int[]) handle, words(offset), words(chunk.limit()));
        }

        @Override
        public void read(long offset, ByteBuffer chunk) {
            chunk.asIntBuffer().put((int[]) handle, words(offset), words(chunk.limit()));
        }
    }

    private record Floats(Object handle) implements MessageBuffer {
        @Override
        public void write(long offset, ByteBuffer chunk) {
            chunk.asFloatBuffer().get((float[]) handle, words(offset), words(chunk.limit()));
        }

        @Override
        public void read(long offset, ByteBuffer chunk) {
            chunk.asFloatBuffer().put((float[]) handle, words(offset), words(chunk.limit()));
        }
    }

    private static int words(long bytes) {
        return (int) (bytes / Integer.BYTES);
    }
}
