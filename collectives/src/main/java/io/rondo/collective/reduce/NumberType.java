package io.rondo.collective.reduce;

/** What predefined operations compute on. Kernels number them in this order. */
public enum NumberType {
    UINT8,
    UINT16,
    INT16,
    INT32,
    INT64,
    FLOAT,
    DOUBLE,
    FLOAT16,
    BFLOAT16,
    FLOAT_COMPLEX,
    DOUBLE_COMPLEX,
    INT2,
    SHORT_INT,
    LONG_INT,
    FLOAT_INT,
    DOUBLE_INT
}
