/* The predefined reductions of reduce.c. */
#ifndef RONDO_REDUCE_H
#define RONDO_REDUCE_H

#include <stddef.h>

#include "jni_support.h"

/* Computes result = left op right; the result may be either operand. Returns false if the operator does not apply. */
jboolean combine(int operator, int type, const char *left, const char *right, char *result, size_t bytes);

#endif
