/** Schedules: a call's arguments, how algorithms write steps, how those run, and how ranks compare their calls. */
@NullMarked
package io.rondo.collective.schedule;

import org.jspecify.annotations.NullMarked;
