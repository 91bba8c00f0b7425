package io.rondo.collective.segment;

/** The answer to a question that other ranks have a say in. */
public enum Answer {
    YES,
    NO,
    /** Ask again after more progress. */
    NOT_YET
}
