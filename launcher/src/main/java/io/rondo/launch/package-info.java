/**
 * The built-in launcher: starts the ranks of a job on this host, serves them PMI-1, forwards their output and ends them
 * together. It loads no native code, and of the library it uses only bootstrap, os and diagnostics.
 *
 * <p>Every job pays for its start, so it avoids lambdas, streams and regular expressions until something has failed.
 */
@NullMarked
package io.rondo.launch;

import org.jspecify.annotations.NullMarked;
