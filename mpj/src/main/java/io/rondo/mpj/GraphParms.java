package io.rondo.mpj;

/** A graph as {@link Intracomm#Create_graph} takes it. */
public class GraphParms {
    public int[] index = {};
    public int[] edges = {};

    public GraphParms() {}
}
