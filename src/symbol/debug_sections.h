/* Opening DWARF. Inflating libc's takes tens of milliseconds, so the index keeps the result. */
#ifndef PMUINFO_SYMBOL_DEBUG_SECTIONS_H
#define PMUINFO_SYMBOL_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "symbol/elf_file.h"
#include "symbol/index.h"

/*
 * Sets *out as dwarf_begin_elf() does, once for a file. False if out of memory. The caller unmaps
 * `index` after it has freed the file.
 */
bool debug_sections_open(const struct elf_file *file, struct symbol_index *index, Dwarf **out);

#endif
