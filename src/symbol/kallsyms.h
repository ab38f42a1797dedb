/* The running kernel's symbols and identity. */
#ifndef PMUINFO_SYMBOL_KALLSYMS_H
#define PMUINFO_SYMBOL_KALLSYMS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "host/host.h"
#include "model/sample.h"
#include "symbol/kernel_text.h"

/* All zeros is an empty list. */
struct kallsyms {
	const struct host *host; /* once it is open */
	struct kernel_text kernel_text;

	/* The whole list. */
	struct buffer text;
	struct symtab symbols;
	bool has_begun;
	bool in_thread;
	pthread_t thread;
	atomic_bool is_loaded;
	int result;
};

/*
 * The kernel takes a tenth of a second to print the list, so this only begins to load it, and not
 * even that if the index has the kernel's text. Only the first call counts.
 */
void kallsyms_open(struct kallsyms *kallsyms, const struct host *host);

/* Begins to load the list if it is open, and kallsyms_find() would need it for that address. */
void kallsyms_expect(struct kallsyms *kallsyms, uint64_t address);

/* Whether kallsyms_finish_load() would wait. */
bool kallsyms_is_loading(struct kallsyms *kallsyms);

/* Returns 0 or a negative errno, which is -EACCES if the addresses are hidden from this user. */
int kallsyms_finish_load(struct kallsyms *kallsyms);

/* Lends the function's name, or NULL. It may have to load the list, and returns the same. */
int kallsyms_find(struct kallsyms *kallsyms, uint64_t address, const char **name);

void kallsyms_free(struct kallsyms *kallsyms);

/* The address of _text or _stext, or 0. It reads only the start of the list, so it is quick. */
uint64_t kallsyms_find_start(const struct host *host, const char *name);

/* Its size is 0 if it is unknown. */
struct build_id kallsyms_build_id(const struct host *host);

#endif
