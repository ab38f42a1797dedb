/* From what a binary says of an address to the lines of a frame, as people read them. */
#ifndef PMUINFO_SYMBOL_NAMER_H
#define PMUINFO_SYMBOL_NAMER_H

#include "base/buffer.h"
#include "base/intern.h"
#include "symbol/source.h"

/* All zeros is ready. It keeps one copy of each text, which a rewritten binary cannot change. */
struct namer {
	struct intern system_names;
	struct strings functions; /* demangled, by the number of the system name */
	struct intern files;
	struct buffer scratch;
	struct arena arena;
};

/* Gives the frame those lines that have a name, until namer_free(). False if out of memory. */
bool namer_fill(struct namer *namer, struct frame *frame, const struct source_lines *lines);

void namer_free(struct namer *namer);

#endif
