/**
 * The {@code rondo} command: {@link io.rondo.cli.Main} holds the table of its commands. They
 * read the command line and leave the work to the launcher and to the tools of the module below. Nothing depends on it.
 */
@NullMarked
package io.rondo.cli;

import org.jspecify.annotations.NullMarked;
