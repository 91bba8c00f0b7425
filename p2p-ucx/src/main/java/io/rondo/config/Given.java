package io.rondo.config;

/** The text of a setting's value, and where it was written. */
public record Given(String text, Origin origin) {}
