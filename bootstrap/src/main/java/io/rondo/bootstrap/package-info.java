/** Start-up: finds out what launched this process, and speaks PMIx or PMI-1 to it. */
@NullMarked
package io.rondo.bootstrap;

import org.jspecify.annotations.NullMarked;
