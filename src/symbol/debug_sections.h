/* Opening DWARF. Inflating libc's takes tens of milliseconds, so the index keeps the result. */
#ifndef PMUINFO_SYMBOL_DEBUG_SECTIONS_H
#define PMUINFO_SYMBOL_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "symbol/elf_file.h"
#include "symbol/index.h"

/* As dwarf_begin_elf(), once for a file. The caller unmaps `index` after it has freed the file. */
Dwarf *debug_sections_open(const struct elf_file *file, struct symbol_index *index);

#endif
