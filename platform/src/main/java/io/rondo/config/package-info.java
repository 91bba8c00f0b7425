/** Settings: how one is declared, by the package that obeys it, and how its value is found. */
@NullMarked
package io.rondo.config;

import org.jspecify.annotations.NullMarked;
