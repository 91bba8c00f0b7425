/** The bundled native library and the Linux calls that Java lacks. Depends only on diagnostics. */
@NullMarked
package io.rondo.os;

import org.jspecify.annotations.NullMarked;
