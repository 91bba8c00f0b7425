/** Saved benchmark results: their file format, their comparison and their plots. Nothing here sends a message. */
@NullMarked
package io.rondo.report;

import org.jspecify.annotations.NullMarked;
