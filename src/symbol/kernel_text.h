/*
 * The functions from _stext to _etext, kept in the index. Unlike those of modules and BPF programs,
 * they depend only on the kernel's build: KASLR moves them as one, and a live patch is a module.
 * The file has offsets and no addresses, so it serves every boot, and does not tell where the
 * kernel lies.
 */
#ifndef PMUINFO_SYMBOL_KERNEL_TEXT_H
#define PMUINFO_SYMBOL_KERNEL_TEXT_H

#include "model/sample.h"
#include "symbol/index.h"
#include "symbol/symtab.h"

/* All zeros covers no address. */
struct kernel_text {
	uint64_t key;
	uint64_t start; /* 0 if the index is not to be used */
	uint64_t size;
	struct symbol_index index;
};

/* `start` is the address of _stext, or 0 if that is hidden. False unless the index has the rest. */
bool kernel_text_open(struct kernel_text *text, struct build_id id, uint64_t start);

/* Adds to the index what kernel_text_open() did not find there. `end` is the address of _etext. */
void kernel_text_save(const struct kernel_text *text, const struct symtab *all, uint64_t end);

static inline bool kernel_text_covers(const struct kernel_text *text, uint64_t address)
{
	return address - text->start < text->size;
}

/* Of an address that it covers. NULL if no function is there. */
const char *kernel_text_find(const struct kernel_text *text, uint64_t address);

void kernel_text_free(struct kernel_text *text);

#endif
