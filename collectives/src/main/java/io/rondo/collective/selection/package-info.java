/** Which algorithm serves which call: the catalogue, the table of rules, and the settings that change it. */
@NullMarked
package io.rondo.collective.selection;

import org.jspecify.annotations.NullMarked;
