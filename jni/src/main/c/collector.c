/*
 * Finds the JVM's count of collections. HotSpot describes its own fields and types for debuggers, in two exported tables.
 * JVMTI's events would not do: some collections, such as that for a class histogram, post none.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#include "jni_support.h"

/* The value of an exported word, or 0. */
static uintptr_t exported(const char *name)
{
    const uintptr_t *word = dlsym(RTLD_DEFAULT, name);
    return word == NULL ? 0 : *word;
}

static uintptr_t word_at(uintptr_t address)
{
    return *(const uintptr_t *) address;
}

static bool names(uintptr_t address, const char *name)
{
    return word_at(address) != 0 && strcmp(POINTER(word_at(address)), name) == 0;
}

#define COLUMN(table, name) exported("gHotSpotVM" table "Entry" name "Offset")
#define MISSING UINTPTR_MAX

/* A column of the row that describes a field: its address if it is static, else its offset. */
static uintptr_t field(const char *type, const char *name, uintptr_t column)
{
    uintptr_t type_column = COLUMN("Struct", "TypeName");
    uintptr_t name_column = COLUMN("Struct", "FieldName");
    uintptr_t stride = exported("gHotSpotVMStructEntryArrayStride");
    for (uintptr_t row = exported("gHotSpotVMStructs"); row && stride && word_at(row + type_column); row += stride) {
        if (names(row + type_column, type) && names(row + name_column, name)) {
            return word_at(row + column);
        }
    }
    return MISSING;
}

#define STATIC_FIELD(type, name) field(type, name, COLUMN("Struct", "Address"))
#define FIELD(type, name) field(type, name, COLUMN("Struct", "Offset"))

static uintptr_t size_of(const char *type)
{
    uintptr_t name_column = COLUMN("Type", "TypeName");
    uintptr_t stride = exported("gHotSpotVMTypeEntryArrayStride");
    for (uintptr_t row = exported("gHotSpotVMTypes"); row && stride && word_at(row + name_column); row += stride) {
        if (names(row + name_column, type)) {
            return word_at(row + COLUMN("Type", "Size"));
        }
    }
    return MISSING;
}

/* These collectors move objects only within a pause, and count it first. ZGC and Shenandoah do neither. */
static bool moves_only_in_pauses(void)
{
    uintptr_t flags = STATIC_FIELD("JVMFlag", "flags");
    uintptr_t count = STATIC_FIELD("JVMFlag", "numFlags");
    uintptr_t name = FIELD("JVMFlag", "_name");
    uintptr_t value = FIELD("JVMFlag", "_addr");
    uintptr_t size = size_of("JVMFlag");
    if (flags == MISSING || count == MISSING || name == MISSING || value == MISSING || size == MISSING) {
        return false;
    }
    for (uintptr_t i = 0, flag = word_at(flags); i < word_at(count); i++, flag += size) {
        bool known = names(flag + name, "UseSerialGC") || names(flag + name, "UseParallelGC")
            || names(flag + name, "UseG1GC");
        if (known && *(const bool *) word_at(flag + value)) {
            return true;
        }
    }
    return false;
}

/* With -Xcheck:jni, each holder of an array gets a copy of its own. */
static bool holds_in_place(JNIEnv *env, jarray sample)
{
    char *first = hold(env, sample);
    char *second = hold(env, sample);
    bool same = first == second;
    release(env, sample, second);
    release(env, sample, first);
    return same;
}

NATIVE(jlong, memory_RawMemory, findCollectionCount, jarray sample)
{
    uintptr_t heap = STATIC_FIELD("Universe", "_collectedHeap");
    uintptr_t count = FIELD("CollectedHeap", "_total_collections");
    bool usable = heap != MISSING && count != MISSING && moves_only_in_pauses() && holds_in_place(env, sample);
    return usable ? (jlong) (word_at(heap) + count) : 0;
}
