/**
 * Schedules: the arguments of a call, how algorithms write steps for it, how those run, and how the ranks check that
 * their calls agree. Knows no algorithm. May use segment and op.
 */
@NullMarked
package io.rondo.collective.schedule;

import org.jspecify.annotations.NullMarked;
