/**
 * Settings: how one is declared, and how its value is found. Each setting is declared by the package that obeys it.
 * Depends only on diagnostics.
 */
@NullMarked
package io.rondo.config;

import org.jspecify.annotations.NullMarked;
