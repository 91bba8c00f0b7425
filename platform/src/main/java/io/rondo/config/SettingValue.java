package io.rondo.config;

/** The text of a setting's value, and where it was written. */
public record SettingValue(String text, Origin origin) {}
