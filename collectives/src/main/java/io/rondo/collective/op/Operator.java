package io.rondo.collective.op;

/** The predefined operations of a reduction. Kernels number them in this order. */
public enum Operator {
    MAX,
    MIN,
    SUM,
    PROD,
    LAND,
    LOR,
    LXOR,
    BAND,
    BOR,
    BXOR,
    MAXLOC,
    MINLOC
}
