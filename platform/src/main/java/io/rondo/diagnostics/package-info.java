/** How the library speaks to its user: errors, notices, recorded events and its version. Depends on nothing. */
@NullMarked
package io.rondo.diagnostics;

import org.jspecify.annotations.NullMarked;
