/** The {@code rondo} command: {@link io.rondo.cli.Main} holds the table of its commands, which have a class each. */
@NullMarked
package io.rondo.cli;

import org.jspecify.annotations.NullMarked;
