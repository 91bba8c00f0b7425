/** The bundled native library and the Linux calls that Java lacks. Depends only on diagnostics and config. */
@NullMarked
package io.rondo.os;

import org.jspecify.annotations.NullMarked;
