package io.rondo.mpj;

/** The shape of a grid, and the caller's place in it. */
public class CartParms {
    public int[] dims = {};
    public boolean[] periods = {};
    public int[] coords = {};

    public CartParms() {}
}
