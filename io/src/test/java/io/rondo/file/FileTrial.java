package io.rondo.file;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A random series of calls on a file, checked against a serial model: an array of bytes, with views and datatypes spelled out
 * byte by byte. Every rank draws the same series and models all ranks. A subclass makes the calls, with datatypes {@code T}.
 */
public abstract class FileTrial<T> {
    protected static final int CREATE_RDWR = 9;

    private static final int SEEK_SET = 600;
    private static final int SEEK_END = 604;

    private final int rank;
    private final int ranks;
    private final Random random;

    private byte[] model = {};
    private final List<Type<T>> filetypes = new ArrayList<>();
    private final long[] pointers;
    private long sharedPointer;
    private long displacement;
    private int etype;
    private boolean external32;
    private boolean sameView;

    /** How a read or a write is called. */
    protected enum Style {
        BLOCKING,
        NONBLOCKING,
        SPLIT
    }

    /** With the offset of each byte in the order they travel, and that of its mirror image in its number. */
    private record Type<T>(T actual, int[] offsets, int[] mirrored, int extent) {
        long offset(long position, boolean mirror) {
            return position / offsets.length * extent
                    + (mirror ? mirrored : offsets)[(int) (position % offsets.length)];
        }
    }

    /** So many numbers of one width, at an offset. */
    private record Block(int offset, int numbers, int width) {}

    protected FileTrial(long seed, int rank, int ranks) {
        this.rank = rank;
        this.ranks = ranks;
        random = new Random(seed);
        pointers = new long[ranks];
    }

    protected abstract T number(int bytes);

    protected abstract T struct(int[] lengths, int[] displacements, List<T> types);

    /** So many copies of a type, {@code stride} bytes apart, resized to end with the last stride. */
    protected abstract T repeat(T type, int count, int stride);

    protected abstract void open(String name, Map<String, String> hints);

    protected abstract void close();

    protected abstract void barrier();

    protected abstract void setView(long disp, int etypeBytes, T filetype, String representation);

    protected abstract void setSize(long bytes);

    protected abstract void setAtomicity(boolean atomic);

    protected abstract void seek(boolean shared, long offset, int whence);

    protected abstract long position(boolean shared);

    /** Returns the bytes in the status. */
    protected abstract long access(DataAccess how, Style style, long offset, Object buffer, int count, T type);

    public final void run(Path path) throws IOException {
        String window = Integer.toString(new int[] {61, 256, 1001, 4096, 1 << 20}[random.nextInt(5)]);
        open(
                path.toString(),
                Map.of("cb_buffer_size", window, "cb_nodes", Integer.toString(1 + random.nextInt(ranks))));
        for (int view = 0; view < 3; view++) {
            changeView();
            setAtomicity(random.nextInt(8) == 0);
            for (int step = 0; step < 10; step++) {
                step();
                barrier();
                assertThat(position(false)).isEqualTo(pointers[rank] / etype);
                assertThat(position(true)).isEqualTo(sharedPointer / etype);
                barrier();
            }
        }
        close();
        assertThat(Arrays.mismatch(Files.readAllBytes(path), model))
                .as("the first wrong byte of the file")
                .isNegative();
    }

    /** Deals the blocks of a pattern out to the ranks and to nobody, so that writes never overlap. */
    private void changeView() {
        etype = 1 << random.nextInt(4);
        displacement = random.nextInt(50);
        external32 = random.nextInt(3) == 0;
        sameView = random.nextInt(4) == 0;
        boolean cyclic = random.nextInt(3) == 0;
        int longest = new int[] {1, 3, 20, 700}[random.nextInt(4)];
        List<List<Block>> owned = IntStream.rangeClosed(0, ranks)
                .<List<Block>>mapToObj(owner -> new ArrayList<>())
                .toList();
        int period = 0;
        int blocks = cyclic ? ranks : 1 + random.nextInt(random.nextBoolean() || longest > 20 ? 12 : 500);
        for (int block = 0; block < blocks; block++) {
            int numbers = cyclic ? longest : 1 + random.nextInt(longest);
            owned.get(cyclic ? block : random.nextInt(ranks + 1)).add(new Block(period, numbers, etype));
            period += numbers * etype;
        }
        if (random.nextInt(8) == 0) {
            Collections.shuffle(owned.get(0), random);
        }
        int repeats = 1 + random.nextInt(4);
        filetypes.clear();
        for (int owner = 0; owner < ranks; owner++) {
            filetypes.add(typeOf(owned.get(sameView ? 0 : owner), repeats, period));
        }
        Arrays.fill(pointers, 0);
        sharedPointer = 0;
        setView(displacement, etype, filetypes.get(rank).actual, external32 ? "external32" : "native");
    }

    private void step() {
        DataAccess how = DataAccess.values()[random.nextInt(DataAccess.values().length)];
        boolean shared = how.positioning == DataAccess.Positioning.SHARED;
        int choice = random.nextInt(12);
        if (choice == 0) {
            model = Arrays.copyOf(model, random.nextInt(model.length + 100));
            setSize(model.length);
        } else if (choice == 1) {
            seekAnywhere();
        } else if (shared && !sameView) {
            access(how.writes ? DataAccess.WRITE_AT_ALL : DataAccess.READ_AT_ALL);
        } else {
            access(sameView && how.writes && !shared ? DataAccess.WRITE_ORDERED : how);
        }
    }

    private void seekAnywhere() {
        boolean shared = sameView && random.nextBoolean();
        boolean fromEnd = random.nextBoolean() && ascends(filetypes.get(0));
        int offset = random.nextInt(20);
        for (int each = 0; each < ranks; each++) {
            Type<T> filetype = filetypes.get(each);
            long end = 0;
            while (fromEnd
                    && filetype.offsets.length > 0
                    && displacement + filetype.offset(end, false) < model.length) {
                end += etype;
            }
            if (shared) {
                sharedPointer = end + (long) offset * etype;
            } else {
                pointers[each] = end + (long) offset * etype;
            }
        }
        seek(shared, offset, fromEnd ? SEEK_END : SEEK_SET);
    }

    private void access(DataAccess how) {
        Style style = Style.values()[random.nextInt(how.collective ? 3 : 2)];
        for (int each = 0; each < ranks; each++) {
            Type<T> filetype = filetypes.get(each);
            Type<T> type = memoryType();
            int most = Math.min(filetype.offsets.length * 4, 20_000) / type.offsets.length;
            int count = filetype.offsets.length == 0 || random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(most + 1);
            long offset = random.nextInt(1 + filetype.offsets.length / etype);
            byte[] before = new byte[count * type.extent];
            random.nextBytes(before);
            boolean direct = random.nextBoolean();

            long bytes = (long) count * type.offsets.length;
            long position = switch (how.positioning) {
                case EXPLICIT -> offset * etype;
                case INDIVIDUAL -> (pointers[each] += bytes) - bytes;
                case SHARED -> (sharedPointer += bytes) - bytes;
            };
            byte[] expected = before.clone();
            long moved = simulate(how.writes, filetype, position, type, expected, bytes);
            if (each == rank) {
                ByteBuffer nio =
                        ByteBuffer.allocateDirect(direct ? before.length : 0).order(ByteOrder.nativeOrder());
                Object buffer = direct ? nio.put(0, before) : before;
                assertThat(access(how, style, offset, buffer, count, type.actual))
                        .as("the bytes moved by %s", how)
                        .isEqualTo(moved);
                nio.get(0, before, 0, nio.capacity());
                assertThat(Arrays.mismatch(before, expected))
                        .as("the first wrong byte after %s", how)
                        .isNegative();
            }
            if (how.positioning == DataAccess.Positioning.SHARED && !how.collective) {
                barrier(); // The model has the ranks take turns.
            }
        }
    }

    private long simulate(boolean writing, Type<T> filetype, long position, Type<T> type, byte[] buffer, long bytes) {
        if (writing) {
            long end = model.length;
            for (long i = 0; i < bytes; i++) {
                end = Math.max(end, displacement + filetype.offset(position + i, false) + 1);
            }
            model = Arrays.copyOf(model, (int) end);
        }
        for (long i = 0; i < bytes; i++) {
            int inFile = (int) (displacement + filetype.offset(position + i, false));
            int inBuffer = (int) type.offset(i, external32);
            if (writing) {
                model[inFile] = buffer[inBuffer];
            } else if (inFile < model.length) {
                buffer[inBuffer] = model[inFile];
            } else {
                return i;
            }
        }
        return bytes;
    }

    /** Plain numbers, or a struct of several widths with gaps. */
    private Type<T> memoryType() {
        if (random.nextBoolean()) {
            return typeOf(List.of(new Block(0, 1, etype)), 1, etype);
        }
        List<Block> fields = new ArrayList<>();
        int end = 0;
        for (int field = random.nextInt(4); field >= 0; field--) {
            Block block = new Block(end + random.nextInt(3), 1 + random.nextInt(3), 1 << random.nextInt(4));
            end = block.offset + block.numbers * block.width;
            fields.add(block);
        }
        Collections.shuffle(fields, random);
        return typeOf(fields, 1 + random.nextInt(3), end + random.nextInt(3));
    }

    private Type<T> typeOf(List<Block> blocks, int repeats, int period) {
        IntStream.Builder offsets = IntStream.builder();
        IntStream.Builder mirrored = IntStream.builder();
        for (int origin = 0; origin < repeats * period; origin += period) {
            for (Block block : blocks) {
                for (int i = 0; i < block.numbers * block.width; i++) {
                    offsets.add(origin + block.offset + i);
                    mirrored.add(origin + block.offset + (i ^ (block.width - 1)));
                }
            }
        }
        T struct = struct(
                blocks.stream().mapToInt(Block::numbers).toArray(),
                blocks.stream().mapToInt(Block::offset).toArray(),
                blocks.stream().map(block -> number(block.width)).toList());
        return new Type<>(
                repeat(struct, repeats, period),
                offsets.build().toArray(),
                mirrored.build().toArray(),
                repeats * period);
    }

    private static boolean ascends(Type<?> type) {
        return IntStream.range(1, type.offsets.length).allMatch(i -> type.offsets[i - 1] < type.offsets[i]);
    }
}
