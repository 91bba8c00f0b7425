package io.rondo.datatype;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

/** A datatype spelled out entry by entry, as the standard defines it, beside the same type built by {@link TypeMap}. */
record NaiveType(String recipe, TypeMap actual, List<Entry> entries, List<Long> lowMarks, List<Long> highMarks) {
    record Entry(long offset, int size) {}

    private static final int MOST_ENTRIES = 3000;
    private static final int WIDEST = 8;

    /** A random type. Its byte displacements are aligned, since Open MPI pads misaligned structs in its own way. */
    static NaiveType random(Random random, int depth) {
        if (depth == 0) {
            int size = 1 << random.nextInt(4);
            return new NaiveType(
                    "basic" + size, TypeMap.basic(size, size), List.of(new Entry(0, size)), List.of(), List.of());
        }
        NaiveType old = random(random, depth - 1);
        int most = Math.max(1, MOST_ENTRIES / Math.max(1, old.entries.size() + old.lowMarks.size()));
        int count = count(random, most);
        int length = count(random, most / Math.max(1, count));
        return switch (random.nextInt(6)) {
            case 0 -> old.vector(1, count, 0, old.actual.contiguous(count));
            case 1 -> old.vector(count, length, old.extent() * (length + random.nextInt(3)));
            case 2 -> old.vector(count, length, displacement(random));
            case 3 ->
                old.resized(displacement(random), random.nextBoolean() ? displacement(random) : (long) WIDEST * count);
            case 4 -> struct(random, Collections.nCopies(count, old), old, most / Math.max(1, count));
            default -> struct(random, List.of(old, random(random, random.nextInt(depth)), old), old, most / 2);
        };
    }

    long size() {
        return entries.stream().mapToLong(Entry::size).sum();
    }

    long lowerBound() {
        return lowMarks.stream().min(Long::compare).orElseGet(this::trueLowerBound);
    }

    long extent() {
        if (!highMarks.isEmpty()) {
            return highMarks.stream().max(Long::compare).orElseThrow() - lowerBound();
        }
        int alignment = entries.stream().mapToInt(Entry::size).max().orElse(1);
        return (trueExtent() + alignment - 1) / alignment * alignment;
    }

    long trueLowerBound() {
        return entries.stream().mapToLong(Entry::offset).min().orElse(0);
    }

    long trueExtent() {
        return entries.stream()
                        .mapToLong(entry -> entry.offset + entry.size)
                        .max()
                        .orElse(0)
                - trueLowerBound();
    }

    /** The offset of every byte of so many elements, in the order they travel. */
    long[] bytes(int count) {
        long extent = extent();
        long[] one = entries.stream()
                .flatMapToLong(entry -> LongStream.range(entry.offset, entry.offset + entry.size))
                .toArray();
        long[] all = new long[one.length * count];
        Arrays.setAll(all, i -> one[i % one.length] + i / one.length * extent);
        return all;
    }

    private NaiveType vector(int count, int length, long stride) {
        return vector(count, length, stride, actual.vector(count, length, stride));
    }

    private NaiveType vector(int count, int length, long stride, TypeMap built) {
        NaiveType type = empty("vector(%d, %d, %d, %s)".formatted(count, length, stride, recipe), built);
        long extent = extent();
        for (int block = 0; block < count; block++) {
            type.append(this, block * stride, length, extent);
        }
        return type;
    }

    private NaiveType resized(long lowerBound, long extent) {
        String text = "resized(%d, %d, %s)".formatted(lowerBound, extent, recipe);
        return new NaiveType(
                text, actual.resized(lowerBound, extent), entries, List.of(lowerBound), List.of(lowerBound + extent));
    }

    /** A struct in which only the blocks of the {@code main} type may be long. */
    private static NaiveType struct(Random random, List<NaiveType> types, NaiveType main, int longest) {
        int[] lengths = new int[types.size()];
        Arrays.setAll(
                lengths,
                i -> types.get(i).entries.isEmpty()
                        ? 0
                        : count(random, types.get(i).recipe.equals(main.recipe) ? longest : 2));
        long[] displacements = new long[types.size()];
        long step = random.nextInt(3) == 0 ? displacement(random) : 0;
        Arrays.setAll(displacements, i -> step == 0 ? displacement(random) : i * step);
        List<String> recipes = types.stream().map(NaiveType::recipe).distinct().toList();
        String text = "struct(%s, %s, %s)".formatted(Arrays.toString(lengths), Arrays.toString(displacements), recipes);
        NaiveType type = empty(text, TypeMap.struct(lengths, displacements, i -> types.get(i).actual));
        for (int i = 0; i < types.size(); i++) {
            type.append(types.get(i), displacements[i], lengths[i], types.get(i).extent());
        }
        return type;
    }

    private static NaiveType empty(String recipe, TypeMap actual) {
        return new NaiveType(recipe, actual, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    private void append(NaiveType part, long displacement, int length, long extent) {
        for (int i = 0; i < length; i++) {
            long origin = displacement + i * extent;
            part.entries.forEach(entry -> entries.add(new Entry(origin + entry.offset, entry.size)));
            part.lowMarks.forEach(mark -> lowMarks.add(origin + mark));
            part.highMarks.forEach(mark -> highMarks.add(origin + mark));
        }
    }

    private static int count(Random random, int most) {
        int choice = random.nextInt(20);
        return choice == 0 ? 0 : Math.min(Math.max(1, most), 1 + random.nextInt(choice < 5 ? 100 : 3));
    }

    private static long displacement(Random random) {
        return WIDEST * (random.nextInt(60) - 20L);
    }
}
