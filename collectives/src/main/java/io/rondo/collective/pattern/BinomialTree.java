package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One rank's place in the binomial tree with root 0. Every subtree is a range of ranks that begins at its own root. */
public record BinomialTree(int rank, int size) {
    public static BinomialTree of(ScheduleBuilder schedule) {
        return new BinomialTree(schedule.rank(), schedule.size());
    }

    public boolean isRoot() {
        return rank == 0;
    }

    public int parent() {
        return rank - Integer.lowestOneBit(rank);
    }

    /** How many ranks the subtree under a rank has, that one included. */
    public int span(int top) {
        return top == 0 ? size : Math.min(Integer.lowestOneBit(top), size - top);
    }

    /** The children in rank order, which is also the order of the room for their subtrees. */
    public List<Integer> children() {
        List<Integer> children = new ArrayList<>();
        for (int distance = 1; distance < span(rank); distance *= 2) {
            children.add(rank + distance);
        }
        return children;
    }

    /** The children, starting with the one that has the longest way still to go. */
    public List<Integer> childrenFarthestFirst() {
        List<Integer> children = children();
        Collections.reverse(children);
        return children;
    }

    /** The part that belongs to the subtree under a rank, of equal blocks for this rank's own subtree. */
    public Region blocksOf(int top, Region blocks, long blockCount) {
        return blocks.slice((top - rank) * blockCount, span(top) * blockCount);
    }
}
