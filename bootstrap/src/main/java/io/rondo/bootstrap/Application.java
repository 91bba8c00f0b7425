package io.rondo.bootstrap;

import java.util.List;
import java.util.Map;

/**
 * One command of a job that is to be spawned.
 *
 * @param words the program's absolute path, and its arguments
 * @param variables what is added to the environment
 * @param hosts separated by commas; empty to leave that to the launcher
 * @param hostFile empty for none
 */
public record Application(
        List<String> words, int count, String folder, Map<String, String> variables, String hosts, String hostFile) {}
